#include "common/os/bundle.h"

#include <fcntl.h>
#include <glob.h>
#include <unistd.h>

#include <algorithm>
#include <iterator>
#include <memory>
#include <set>
#include <utility>

#include "common/base/archive.h"
#include "common/base/large_archive.h"
#include "common/base/text.h"
#include "common/os/descriptor.h"
#include "common/os/files.h"

namespace trawl {
namespace {

namespace fs = std::filesystem;

// An array's name is one of these letters, and then the file's path.
constexpr ArchiveFormat kFormat{.kind = "trawl bundle of files", .version = 1};
constexpr char kPlain = 'f';
constexpr char kExecutable = 'x';
constexpr std::string_view kManifest = "m.trawl-project";
constexpr Index kPieceBytes = Index{1} << 20;

std::string ArrayName(const fs::path& folder, const std::string& path) {
  return (access((folder / path).c_str(), X_OK) == 0 ? kExecutable : kPlain) + path;
}

std::vector<fs::path> Glob(const fs::path& folder, const std::string& pattern) {
  std::string literal;
  for (const char c : folder.native()) literal += c == '/' ? "/" : std::string{'\\', c};
  glob_t found{};
  const std::unique_ptr<glob_t, decltype(&globfree)> owner(&found, globfree);
  if (glob((literal + "/" + pattern).c_str(), 0, nullptr, &found) != 0) return {};
  return {found.gl_pathv, found.gl_pathv + found.gl_pathc};
}

// Matches a pattern in which a part that is "**" stands for any number of folders that are not
// hidden.
std::vector<fs::path> DeepGlob(const fs::path& folder, const std::string& pattern) {
  const std::size_t at = ("/" + pattern).find("/**/");
  if (at == std::string::npos) return Glob(folder, pattern);
  const std::string rest = pattern.substr(at + 3);
  std::vector<fs::path> folders = Glob(folder, pattern.substr(0, at));
  std::vector<fs::path> matches;
  std::error_code gone;
  while (!folders.empty()) {
    const fs::path next = std::move(folders.back());
    folders.pop_back();
    std::ranges::move(DeepGlob(next, rest), std::back_inserter(matches));
    for (const fs::path& inner : Glob(next, "*")) {
      if (is_directory(symlink_status(inner, gone))) folders.push_back(inner);
    }
  }
  return matches;
}

// True for a link such as "latest" to another folder in `root`, unless that folder holds the link.
bool LinksToFolderIn(const fs::path& root, const fs::directory_entry& link) {
  std::error_code gone;
  if (!link.is_symlink(gone) || !link.is_directory(gone)) return false;
  const fs::path target = canonical(link.path(), gone);
  return StaysInside(target.lexically_relative(canonical(root, gone))) &&
         !StaysInside(canonical(link.path().parent_path(), gone).lexically_relative(target));
}

ArchiveReader Open(std::string_view bytes) {
  ArchiveReader archive(kFormat, bytes);
  const auto files =
      static_cast<Index>(archive.arrays().size() - archive.arrays().count(kManifest));
  archive.Require(files <= kMostBundleFiles, "it has too many files");
  for (const auto& [name, contents] : archive.arrays()) {
    archive.Require(
        name.size() > 1 && name.find('\0') == std::string_view::npos && StaysInside(name.substr(1)),
        "a path leads out of its folder");
  }
  return archive;
}

}  // namespace

bool StaysInside(const fs::path& path) {
  return !path.empty() && path.is_relative() && std::ranges::count(path, fs::path("..")) == 0;
}

std::vector<std::string> MatchFiles(const fs::path& folder,
                                    const std::vector<std::string>& patterns, Index most_files) {
  const fs::path root = absolute(folder / ".").lexically_normal();
  std::set<std::string> paths;
  // Files may come and go meanwhile.
  std::error_code gone;
  const auto add = [&](const fs::path& file) {
    if (is_regular_file(file, gone)) paths.insert(file.lexically_normal().lexically_relative(root));
    if (std::ssize(paths) > most_files) {
      throw BadInput("there are over ", FormatCount(most_files, "file"), "; name fewer");
    }
  };
  // Returns the links to folders that it has passed.
  const auto add_all = [&](const fs::path& top) {
    std::vector<fs::path> links;
    for (fs::recursive_directory_iterator entry(top, gone), end; entry != end;
         entry.increment(gone)) {
      const fs::path name = entry->path().filename();
      if (name == ".git" || name == ".trawl" || name == "__pycache__") {
        entry.disable_recursion_pending();
      } else if (LinksToFolderIn(root, *entry)) {
        links.push_back(entry->path());
      }
      add(entry->path());
    }
    return links;
  };
  for (const std::string& pattern : patterns) {
    for (const fs::path& match : DeepGlob(root, pattern)) {
      add(match);
      // Only one link in a row is followed, so that none can lead in a circle.
      for (const fs::path& link : add_all(match)) add_all(link);
    }
  }
  return {paths.begin(), paths.end()};
}

std::string PackFiles(const fs::path& folder, const std::vector<std::string>& paths,
                      std::string_view manifest) {
  std::uintmax_t size = 0;
  for (const std::string& path : paths) {
    std::error_code gone;
    if (const std::uintmax_t bytes = file_size(folder / path, gone); !gone) size += bytes;
  }
  if (size > kMostBundleBytes) {
    throw BadInput("the files take ", FormatBytes(static_cast<double>(size)), ", and the most is ",
                   FormatBytes(kMostBundleBytes));
  }
  ArchiveWriter archive(kFormat);
  for (const std::string& path : paths)
    archive.AddText(ArrayName(folder, path), ReadFile(folder / path, kMostBundleBytes));
  if (!manifest.empty()) archive.AddText(kManifest, manifest);
  return std::move(archive).Finish();
}

std::string AddToBundle(std::string_view bundle, const fs::path& file) {
  const std::string name = file.filename();
  if (std::ranges::count(ListBundle(bundle), name) > 0)
    throw BadInput("the program has a file named ", Quoted(name), " already");
  ArchiveWriter archive(kFormat);
  const ArchiveReader others = Open(bundle);
  for (const auto& [other, contents] : others.arrays()) archive.AddText(other, contents);
  archive.AddText(ArrayName(file.parent_path(), name),
                  ReadFile(file, kMostBundleBytes - std::ssize(bundle)));
  return std::move(archive).Finish();
}

bool StreamFile(const fs::path& path, Index bytes, const ByteSink& sink) {
  const Descriptor file(open(path.c_str(), O_RDONLY | O_CLOEXEC));
  if (!file && errno == ENOENT) return false;
  if (!file) throw SystemFailure("cannot read ", Printable(path.native()));
  std::string piece(std::min(bytes, kPieceBytes), '\0');
  while (bytes > 0) {
    const Index count =
        Uninterrupted([&] { return read(file.get(), piece.data(), std::min(bytes, kPieceBytes)); });
    if (count < 0) throw SystemFailure("cannot read ", Printable(path.native()));
    if (count == 0) return false;
    sink(std::string_view(piece).substr(0, count));
    bytes -= count;
  }
  return true;
}

void StreamBundle(const fs::path& folder, std::span<const SizedFile> files, const ByteSink& sink) {
  sink(ArchiveHead(kFormat, std::ssize(files)));
  for (const auto& [path, bytes] : files) {
    sink(ArrayHead(ArrayName(folder, path), bytes));
    if (!StreamFile(folder / path, bytes, sink))
      throw Failure(Quoted(path), " changed while it was being read");
  }
}

Index BundleBytes(std::span<const SizedFile> files) {
  Index total = std::ssize(ArchiveHead(kFormat, 0));
  for (const auto& [path, bytes] : files) total += std::ssize(ArrayHead(kPlain + path, 0)) + bytes;
  return total;
}

bool IsBundle(std::string_view bytes) { return IsArchive(kFormat, bytes); }

BundleContents ReadBundle(std::string_view bytes) {
  const ArchiveReader archive = Open(bytes);
  BundleContents bundle;
  for (const auto& [name, contents] : archive.arrays())
    (name == kManifest ? bundle.manifest : bundle.files[name.substr(1)]) = contents;
  return bundle;
}

std::vector<std::string> ListBundle(std::string_view bytes) {
  const ArchiveReader archive = Open(bytes);
  std::vector<std::string> paths;
  for (const auto& [name, contents] : archive.arrays()) {
    if (name != kManifest) paths.emplace_back(name.substr(1));
  }
  return paths;
}

void UnpackFiles(std::string_view bytes, const fs::path& folder,
                 const std::function<void()>& on_progress) {
  const ArchiveReader archive = Open(bytes);
  for (const auto& [name, contents] : archive.arrays()) {
    if (name == kManifest) continue;
    const fs::path path = folder / name.substr(1);
    CreateFolder(path.parent_path());
    const Descriptor file(open(path.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC,
                               name[0] == kExecutable ? 0777 : 0666));
    if (!file) throw SystemFailure("cannot write ", Printable(path.native()));
    for (std::size_t at = 0; at < contents.size(); at += kPieceBytes) {
      if (!file.WriteAll(contents.substr(at, kPieceBytes))) {
        const int reason = errno;
        unlink(path.c_str());
        errno = reason;
        throw SystemFailure("cannot write ", Printable(path.native()));
      }
      on_progress();
    }
  }
}

}  // namespace trawl
