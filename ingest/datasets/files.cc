#include "ingest/datasets/files.h"

#include <algorithm>
#include <cstring>
#include <map>
#include <optional>

#include "common/base/error.h"
#include "common/base/text.h"
#include "ingest/cells/amounts.h"
#include "ingest/formats/byte_stream.h"
#include "ingest/formats/open_table.h"

namespace trawl::ingest {
namespace {

namespace fs = std::filesystem;

std::string_view KindName(FileKind kind) {
  if (kind == FileKind::kSound) return "WAV";
  if (kind == FileKind::kPicture) return "JPEG or PNG";
  return "table";
}

// JSON files beside as many others describe those, and are no data. The first edition takes only
// plain tables, where there is a choice.
void SkipCompanions(Edition edition, const fs::path& folder, std::vector<fs::path>& files,
                    std::vector<std::string>& notes) {
  const bool first = edition == Edition::kFirst;
  const auto is_data = [&](const fs::path& file) {
    if (first) return KindOf(file) != FileKind::kTable || IsPlainTable(file);
    return FormatExtension(file) != ".json";
  };
  const Index others = std::ranges::count_if(files, [&](const fs::path& file) {
    return is_data(file) && KindOf(file) != FileKind::kOther;
  });
  const Index companions = std::ssize(files) - std::ranges::count_if(files, is_data);
  if (others == 0 || (!first && companions > others)) return;
  SkipRest(folder, files, std::ranges::stable_partition(files, is_data).begin() - files.begin(),
           "the data is in files of another kind", notes);
}

}  // namespace

FileKind KindOf(const fs::path& file) {
  using enum FileKind;
  static const std::map<std::string_view, FileKind> kinds{
      {".wav", kSound},   {".wave", kSound},   {".flac", kSound},   {".ogg", kSound},
      {".jpg", kPicture}, {".jpeg", kPicture}, {".jfif", kPicture}, {".png", kPicture},
      {".ts", kTs},       {".npz", kNpz},      {".mat", kMat}};
  if (HasTableExtension(file)) return kTable;
  const auto found = kinds.find(Lowercase(file.extension().native()));
  return found == kinds.end() ? kOther : found->second;
}

bool NaturallyBefore(std::string_view a, std::string_view b) {
  const std::optional<double> x = ParseReal(a);
  const std::optional<double> y = ParseReal(b);
  if (x != y) return x && (!y || *x < *y);
  return strverscmp(std::string(a).c_str(), std::string(b).c_str()) < 0;
}

std::vector<fs::path> FilesIn(const fs::path& folder) try {
  const std::string name = Printable(folder.native());
  std::vector<fs::path> files;
  for (fs::recursive_directory_iterator at(folder, fs::directory_options::follow_directory_symlink),
       end;
       at != end; ++at) {
    if (IsHidden(at->path())) {
      at.disable_recursion_pending();
    } else if (!at->is_directory()) {
      files.push_back(at->path().lexically_relative(folder));
    }
    if (std::ssize(files) > kMostFiles)
      throw BadInput(name, " has more than the limit of ", FormatCount(kMostFiles, "file"));
  }
  if (files.empty()) throw BadInput(name, " has no files in it");
  std::ranges::sort(files, [](const fs::path& a, const fs::path& b) {
    return strverscmp(a.c_str(), b.c_str()) < 0;
  });
  return files;
} catch (const fs::filesystem_error& error) {
  throw BadInput("cannot read all of ", Printable(folder.native()), ": ", error.code().message());
}

void SkipRest(const fs::path& folder, std::vector<fs::path>& files, Index kept,
              std::string_view reason, std::vector<std::string>& notes) {
  const Index more = std::ssize(files) - kept - 1;
  if (more < 0) return;
  notes.push_back(Concat(Printable((folder / files[kept]).native()), ": skipped, since ", reason,
                         more > 0 ? Concat(", like ", FormatCount(more), " more") : ""));
  files.resize(kept);
}

void KeepCommonest(const std::vector<FileKind>& kinds, Edition edition, const fs::path& folder,
                   std::vector<fs::path>& files, std::vector<std::string>& notes) {
  SkipCompanions(edition, folder, files, notes);
  const FileKind kind =
      std::ranges::max(kinds, {}, [&](FileKind k) { return std::ranges::count(files, k, KindOf); });
  const auto others = std::ranges::stable_partition(
      files, [&](const fs::path& file) { return KindOf(file) == kind; });
  if (others.size() == files.size()) {
    throw BadInput(Printable(folder.native()), " has no ", KindName(kinds.front()),
                   kinds.size() > 1 ? Concat(", ", KindName(kinds.back())) : "",
                   " files, only others such as ", Printable((folder / files[0]).native()),
                   "; check the folder and the task");
  }
  SkipRest(folder, files, others.begin() - files.begin(),
           Concat("it is no ", KindName(kind), " file"), notes);
}

bool IsHidden(const fs::path& path) {
  const std::string name = Lowercase(path.filename().native());
  return name.starts_with('.') || name.starts_with("~$") || name == "__macosx" ||
         name == "thumbs.db" || name == "desktop.ini";
}

bool IsFolder(const fs::path& path) {
  std::error_code unseen;
  return is_directory(path, unseen);
}

}  // namespace trawl::ingest
