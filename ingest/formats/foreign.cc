#include "ingest/formats/foreign.h"

#include <algorithm>
#include <array>

#include "common/base/text.h"
#include "ingest/cells/scanning.h"

namespace trawl::ingest {
namespace {

using namespace std::string_view_literals;

struct ForeignFormat {
  std::string_view name;
  std::string_view advice;
  std::string_view signature;   // The first bytes, unless the format has no fixed ones.
  std::string_view extensions;  // Each is followed by a space.

  bool Has(std::string_view extension) const {
    return !extension.empty() && Includes(extensions, Concat(extension, " "));
  }
  Error Refusal(const std::string& file) const {
    return BadInput(file, " is ", name, ", which cannot be read as a table; ", advice);
  }
};

constexpr std::string_view kResave = "open it in a spreadsheet, and save it as CSV or .xlsx";
constexpr std::string_view kCopyOut = "copy its table into a spreadsheet, and save that as CSV";
constexpr std::string_view kUnpack = "unpack it, and give the file or the folder that it holds";
constexpr std::string_view kCompoundFile = "\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1";

constexpr auto kForeignFormats = std::to_array<ForeignFormat>({
    {"an Excel 97-2003 workbook (.xls)", kResave, kCompoundFile},
    {"an SPSS file", "convert it with pandas.read_spss(FILE).to_csv('data.csv')", "$FL2@",
     ".sav .zsav "},
    {"a Stata file", "convert it with pandas.read_stata(FILE).to_csv('data.csv')", "<stata_dta>",
     ".dta "},
    {"a SAS file", "convert it with pandas.read_sas(FILE).to_csv('data.csv')",
     "HEADER RECORD*******", ".sas7bdat .xpt "},
    {"an SQLite database",
     "export a table with sqlite3 -header -csv FILE 'SELECT * FROM name' > data.csv",
     "SQLite format 3\0"sv},
    {"a DuckDB database", "export a table with COPY name TO 'data.parquet'", "", ".duckdb "},
    {"an Access database", "export a table from Access as CSV or .xlsx", "\0\1\0\0Standard "sv},
    {"a dBase file", kResave, "", ".dbf "},
    {"a Python pickle",
     "if you trust it, convert it with pandas.read_pickle(FILE).to_csv('data.csv')", "\x80\x04\x95",
     ".pkl .pickle "},
    {"an R data file", "load it in R, and save the table with write.csv", "RDX3\n",
     ".rds .rda .rdata "},
    {"an HDF5 file", "load it with pandas.read_hdf or xarray, and save the table with to_csv",
     "\x89HDF"},
    {"a NetCDF file", "convert it with xarray.open_dataset(FILE).to_dataframe().to_csv('data.csv')",
     "CDF\1", ".nc "},
    {"a NumPy array", "convert it with numpy.savetxt('data.csv', numpy.load(FILE), delimiter=',')",
     "\x93NUMPY"},
    {"a MATLAB file", "save the table with writetable, or use task classify or label",
     "MATLAB 5.0 MAT-file"},
    {"an ORC file", "convert it with pandas.read_orc(FILE).to_parquet('data.parquet')", "",
     ".orc "},
    {"an Avro file", "convert it with polars.read_avro(FILE).write_parquet('data.parquet')",
     "Obj\1"},
    {"an encrypted or damaged Parquet file", "save it again, with no encryption", "", ".parquet "},
    {"a PDF document", kCopyOut, "%PDF-"},
    {"compressed with xz", "unpack it with 'xz -d', or compress it with gzip or zstd",
     "\xfd\x37zXZ"},
    {"a 7-Zip archive", kUnpack, "7z\xbc\xaf"},
    {"a RAR archive", kUnpack, "Rar!\x1a"},
    {"a tar archive", kUnpack, "", ".tar .tgz "},
});

// The formats that are zip archives are told apart by their extensions.
constexpr auto kArchives = std::to_array<ForeignFormat>({
    {"an OpenDocument spreadsheet (.ods)", kResave, "", ".ods "},
    {"a binary Excel workbook (.xlsb)", kResave, "", ".xlsb "},
    {"a Numbers document", "export it from Numbers as CSV or .xlsx", "", ".numbers "},
    {"an office document", kCopyOut, "", ".docx .odt .pptx "},
    {"a NumPy archive", "save the table as CSV, or use task classify or label", "", ".npz "},
});

}  // namespace

void RefuseForeignBytes(std::string_view head, std::string_view extension,
                        const std::string& file) {
  if (head.starts_with(kCompoundFile) && extension == ".xlsx") {
    throw BadInput(file, " has a password, or is an Excel 97-2003 workbook under another name; ",
                   "open it in a spreadsheet, and save it as CSV, or as .xlsx with no password");
  }
  for (const ForeignFormat& format : kForeignFormats) {
    if (!format.signature.empty() && head.starts_with(format.signature)) throw format.Refusal(file);
  }
  // Programs save text under all sorts of extensions, so one counts only if the file is not text.
  const bool utf16 = head.starts_with("\xff\xfe") || head.starts_with("\xfe\xff");
  if (utf16 || !Includes(head, '\0')) return;
  for (const ForeignFormat& format : kForeignFormats) {
    if (format.Has(extension)) throw format.Refusal(file);
  }
}

void RefuseForeignText(std::string_view head, const std::string& file) {
  const std::string start = Lowercase(Trimmed(head).substr(0, 1000));
  if (!start.starts_with('<')) return;
  const auto has = [&](std::string_view tag) { return Includes(start, tag); };
  if (has("<!doctype html") || has("<html") || has("</td>") || has("</th>")) {
    throw ForeignFormat{"an HTML page",
                        "if a download went wrong, fetch it again; otherwise convert it with "
                        "pandas.read_html(FILE)[0].to_csv('data.csv')"}
        .Refusal(file);
  }
  if (has("urn:schemas-microsoft-com:office:spreadsheet"))
    throw ForeignFormat{"an Excel 2003 XML workbook", kResave}.Refusal(file);
  if (start.starts_with("<?xml")) {
    throw ForeignFormat{"an XML document",
                        "convert it with pandas.read_xml(FILE).to_csv('data.csv')"}
        .Refusal(file);
  }
}

Error ForeignArchive(std::string_view extension, const std::string& file) {
  const auto* const format =
      std::ranges::find_if(kArchives, [&](const ForeignFormat& f) { return f.Has(extension); });
  return (format == kArchives.end() ? ForeignFormat{"a zip archive", kUnpack} : *format)
      .Refusal(file);
}

}  // namespace trawl::ingest
