#pragma once

#include <filesystem>
#include <functional>
#include <map>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "common/base/integers.h"

// Some files as one archive, for a program's inputs, checkpoint and outputs. The same files give
// the same bytes. Paths are relative, and never lead out of their folder.
namespace trawl {

// The limit for inputs, which are held in memory.
inline constexpr Index kMostBundleBytes = 250'000'000;
// The limit for outputs and checkpoints, which are streamed.
inline constexpr Index kMostStreamedBundleBytes = 20'000'000'000;
inline constexpr Index kMostBundleFiles = 10'000;

// Whether it is relative and has no ".." in it.
bool StaysInside(const std::filesystem::path& path);

// The files in `folder` that shell patterns match, and all those in the folders that they match,
// but for `.git`, `.trawl` and `__pycache__`. Sorted. Throws BadInput past `most_files`.
std::vector<std::string> MatchFiles(const std::filesystem::path& folder,
                                    const std::vector<std::string>& patterns,
                                    Index most_files = kMostBundleFiles);

// Throws BadInput if one cannot be read, or if they are too large together. A manifest travels
// with the files, but is not one of them.
std::string PackFiles(const std::filesystem::path& folder, const std::vector<std::string>& paths,
                      std::string_view manifest = {});

// Returns the bundle with one more file at its top. Throws BadInput if that name is taken, or as
// PackFiles does.
std::string AddToBundle(std::string_view bundle, const std::filesystem::path& file);

struct SizedFile {
  std::string path;
  Index bytes = 0;
};
using ByteSink = std::function<void(std::string_view bytes)>;

// Passes on the first `bytes` of a file, a piece at a time. Returns false if the file is gone or is
// shorter, and throws Failure if it cannot be read.
[[nodiscard]] bool StreamFile(const std::filesystem::path& path, Index bytes, const ByteSink& sink);

// Gives `sink` what PackFiles would return, a piece at a time. Throws Failure if a file cannot be
// read to its stated size.
void StreamBundle(const std::filesystem::path& folder, std::span<const SizedFile> files,
                  const ByteSink& sink);
// How many bytes StreamBundle gives.
Index BundleBytes(std::span<const SizedFile> files);

bool IsBundle(std::string_view bytes);

// Views the bytes of a bundle.
struct BundleContents {
  std::map<std::string_view, std::string_view> files;  // By path.
  std::string_view manifest;
};

// Reading, listing and unpacking throw BadInput unless `bytes` is a well-formed bundle.
BundleContents ReadBundle(std::string_view bytes);
std::vector<std::string> ListBundle(std::string_view bytes);
// Throws Failure rather than replace a file, and leaves none half written. It calls `on_progress`
// after each piece that it writes.
void UnpackFiles(
    std::string_view bytes, const std::filesystem::path& folder,
    const std::function<void()>& on_progress = [] {});

}  // namespace trawl
