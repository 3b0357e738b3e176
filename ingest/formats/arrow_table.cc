#include <arrow/array.h>
#include <arrow/io/file.h>
#include <arrow/io/memory.h>
#include <arrow/ipc/feather.h>
#include <arrow/ipc/reader.h>
#include <arrow/memory_pool.h>
#include <arrow/table.h>
#include <arrow/util/key_value_metadata.h>
#include <parquet/arrow/reader.h>
#include <parquet/arrow/schema.h>
#include <parquet/exception.h>

#include <algorithm>
#include <nlohmann/json.hpp>
#include <utility>

#include "common/base/error.h"
#include "common/base/text.h"
#include "ingest/cells/ranges.h"
#include "ingest/cells/scanning.h"
#include "ingest/formats/arrow_cells.h"
#include "ingest/formats/decoders.h"

namespace trawl::ingest {
namespace {

using ArrowBatch = std::shared_ptr<arrow::RecordBatch>;

// The second version of Feather is kFile.
enum class ArrowFormat : std::uint8_t { kNone, kParquet, kFile, kStream, kFeather1 };

ArrowFormat FormatOf(std::string_view head) {
  // A text file's first column may be named PAR1 too, but no NUL bytes would follow.
  if (!Includes(head, '\0')) return ArrowFormat::kNone;
  if (head.starts_with("PAR1")) return ArrowFormat::kParquet;
  if (head.starts_with("ARROW1")) return ArrowFormat::kFile;
  if (head.starts_with("FEA1")) return ArrowFormat::kFeather1;
  return head.starts_with("\xff\xff\xff\xff") ? ArrowFormat::kStream : ArrowFormat::kNone;
}

// Reads batches of rows from a file in any of the formats.
class BatchFile {
 public:
  explicit BatchFile(TableInput& input)
      : format_(FormatOf(input.bytes.block())), name_(input.file.name) {
    if (input.bytes.seekable()) {
      file_ = Checked(arrow::io::ReadableFile::Open(input.path.native(), &pool_));
    } else {
      file_ = std::make_shared<arrow::io::BufferReader>(
          arrow::Buffer::FromString(input.bytes.ReadRest()));
    }
    if (format_ == ArrowFormat::kParquet) {
      OpenParquet();
    } else {
      schema_ = OpenBatches()->schema();
    }
  }

  const std::string& name() const { return name_; }
  const arrow::Schema& schema() const { return *schema_; }
  arrow::MemoryPool* pool() { return &pool_; }
  Index known_rows() const {
    return parquet_ ? parquet_->parquet_reader()->metadata()->num_rows() : 0;
  }

  // Visits batches that have the schema's `fields`, which are sorted, until `visit` returns false.
  void Read(const std::vector<int>& fields,
            const std::function<bool(const ArrowBatch&)>& visit) try {
    const std::shared_ptr<arrow::RecordBatchReader> reader =
        parquet_ ? OpenRowGroups(fields) : OpenBatches();
    while (ArrowBatch batch = Checked(reader->Next())) {
      if (!parquet_) batch = Checked(batch->SelectColumns(fields));
      // Arrow does not check what it reads, and a damaged offset would point outside its buffer.
      Check(batch->ValidateFull());
      if (!visit(batch)) return;
    }
  } catch (const parquet::ParquetException& error) {
    Check(arrow::Status::Invalid(error.what()));
  }

  void Check(const arrow::Status& status) const {
    if (status.ok()) return;
    if (status.IsOutOfMemory()) {
      throw BadInput(name_, " is larger than the limit of ", FormatBytes(ByteStream::kMostBytes),
                     " once it is decompressed");
    }
    throw BadInput("cannot read ", name_, " as ",
                   format_ == ArrowFormat::kParquet ? "Parquet" : "Arrow", " (",
                   Printable(status.message().substr(0, 200)), "); copy or save it again");
  }

  template <typename T>
  T Checked(arrow::Result<T> result) const {
    Check(result.status());
    return std::move(result).ValueUnsafe();
  }

 private:
  void OpenParquet() {
    constexpr Index kBatchRows = 4096;
    parquet::ReaderProperties file_options(&pool_);
    file_options.enable_buffered_stream();
    file_options.set_page_checksum_verification(true);
    parquet::ArrowReaderProperties options(/*use_threads=*/false);
    options.set_pre_buffer(false);
    options.set_batch_size(kBatchRows);
    parquet::arrow::FileReaderBuilder builder;
    Check(builder.Open(file_, file_options));
    Check(builder.memory_pool(&pool_)->properties(options)->Build(&parquet_));
    Check(parquet_->GetSchema(&schema_));
  }

  static void AddLeaves(const parquet::arrow::SchemaField& field, std::vector<int>& leaves) {
    if (field.is_leaf()) leaves.push_back(field.column_index);
    for (const parquet::arrow::SchemaField& child : field.children) AddLeaves(child, leaves);
  }

  std::shared_ptr<arrow::RecordBatchReader> OpenRowGroups(const std::vector<int>& fields) {
    std::vector<int> leaves;
    for (const int field : fields) AddLeaves(parquet_->manifest().schema_fields.at(field), leaves);
    return Checked(parquet_->GetRecordBatchReader(Iota<int>(parquet_->num_row_groups()), leaves));
  }

  std::shared_ptr<arrow::RecordBatchReader> OpenBatches() {
    arrow::ipc::IpcReadOptions options;
    options.memory_pool = &pool_;
    options.use_threads = false;
    if (format_ == ArrowFormat::kStream) {
      Check(file_->Seek(0));
      return Checked(arrow::ipc::RecordBatchStreamReader::Open(file_, options));
    }
    if (format_ == ArrowFormat::kFeather1) {
      std::shared_ptr<arrow::Table> table;
      Check(Checked(arrow::ipc::feather::Reader::Open(file_, options))->Read(&table));
      Check(table->Validate());
      return std::make_shared<arrow::TableBatchReader>(table);
    }
    const auto reader = Checked(arrow::ipc::RecordBatchFileReader::Open(file_, options));
    auto next = [reader, place = 0]() mutable -> arrow::Result<ArrowBatch> {
      if (place == reader->num_record_batches()) return ArrowBatch();
      return reader->ReadRecordBatch(place++);
    };
    return Checked(arrow::RecordBatchReader::MakeFromIterator(
        arrow::MakeFunctionIterator(std::move(next)), reader->schema()));
  }

  ArrowFormat format_;
  std::string name_;
  // A few bytes can claim to decompress to any size.
  arrow::CappedMemoryPool pool_{arrow::default_memory_pool(), ByteStream::kMostBytes};
  std::shared_ptr<arrow::io::RandomAccessFile> file_;
  std::unique_ptr<parquet::arrow::FileReader> parquet_;
  std::shared_ptr<arrow::Schema> schema_;
};

// The name that pandas gives to a level of its index that has none.
bool IsUnnamedIndex(const std::string& name) { return name.starts_with("__index_level_"); }

// The places of the fields, with those of pandas' index first.
std::vector<int> IndexFirst(const arrow::Schema& schema) {
  std::vector<std::string> index;
  if (schema.HasMetadata()) {
    const auto pandas = nlohmann::json::parse(schema.metadata()->Get("pandas").ValueOr(""), nullptr,
                                              /*allow_exceptions=*/false);
    if (pandas.contains("index_columns") && pandas["index_columns"].is_array()) {
      for (const auto& level : pandas["index_columns"]) {
        if (level.is_string()) index.push_back(level.get<std::string>());
      }
    }
  }
  std::vector<int> fields = Iota<int>(schema.num_fields());
  std::ranges::stable_partition(fields, [&](int field) {
    const std::string& name = schema.field(field)->name();
    return IsUnnamedIndex(name) || Contains(index, name);
  });
  return fields;
}

class ArrowSource final : public RowSource {
 public:
  explicit ArrowSource(TableInput& input) : file_(input) {
    for (const int place : IndexFirst(file_.schema())) {
      const auto& field = file_.schema().field(place);
      AddColumns({.field = place, .leaf = field},
                 IsUnnamedIndex(field->name()) ? "" : field->name());
    }
    if (header.empty() || std::ssize(header) > kMostColumns) {
      throw BadInput(file_.name(), ": a table must have from 1 to ",
                     FormatCount(kMostColumns, "column"));
    }
  }

  void Sample(const Visitor& visit) override { Read(Iota(columns_.size()), visit); }

  void Read(std::span<const std::size_t> columns, const Visitor& visit) override {
    std::vector<int> fields;
    for (const std::size_t column : columns) fields.push_back(columns_.at(column).field);
    std::ranges::sort(fields);
    fields.erase(std::ranges::unique(fields).begin(), fields.end());

    std::vector<std::string> texts(columns_.size());
    std::vector<std::string_view> cells(columns_.size());
    std::vector<std::uint8_t> typed(columns_.size());
    Row row{.line = 0, .cells = cells, .typed = typed, .record = true};
    file_.Read(fields, [&](const ArrowBatch& batch) {
      std::vector<CellWriter> writers;
      for (const std::size_t column : columns) {
        writers.push_back(WriterFor(columns_[column], *batch, fields));
        typed[column] = writers.back().numbers ? 1 : 0;
      }
      for (Index at = 0; at < batch->num_rows(); ++at) {
        for (std::size_t c = 0; c < columns.size(); ++c) {
          std::string& text = texts[columns[c]];
          text.clear();
          writers[c].append(at, text);
          cells[columns[c]] = text;
        }
        ++row.line;
        if (!visit(row)) return false;
      }
      return true;
    });
  }

  Index CountLines() override { return file_.known_rows(); }

 private:
  struct Column {
    int field = 0;             // Its place in the schema.
    std::vector<int> members;  // The way from there through any structs.
    std::shared_ptr<arrow::Field> leaf;
  };

  void AddColumns(const Column& column, const std::string& name) {
    const arrow::DataType& type = *column.leaf->type();
    if (type.id() != arrow::Type::STRUCT) {
      columns_.push_back(column);
      header.emplace_back(Trimmed(name));
      return;
    }
    for (int member = 0; member < type.num_fields(); ++member) {
      Column inner = column;
      inner.members.push_back(member);
      inner.leaf = type.field(member);
      AddColumns(inner, Concat(name, ".", inner.leaf->name()));
    }
  }

  CellWriter WriterFor(const Column& column, const arrow::RecordBatch& batch,
                       const std::vector<int>& fields) {
    std::shared_ptr<arrow::Array> array =
        batch.column(std::ranges::lower_bound(fields, column.field) - fields.begin());
    for (const int member : column.members) {
      array = file_.Checked(
          static_cast<const arrow::StructArray&>(*array).GetFlattenedField(member, file_.pool()));
    }
    return MakeCellWriter(array, *column.leaf, file_.name());
  }

  BatchFile file_;
  std::vector<Column> columns_;
};

}  // namespace

bool IsArrow(TableInput& input, bool /*named*/) {
  return FormatOf(input.bytes.block()) != ArrowFormat::kNone;
}

RowSources OpenArrow(TableInput& input) {
  RowSources sources;
  sources.push_back(std::make_unique<ArrowSource>(input));
  return sources;
}

}  // namespace trawl::ingest
