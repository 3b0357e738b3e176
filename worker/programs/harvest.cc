#include "worker/programs/harvest.h"

#include <unistd.h>

#include <algorithm>
#include <cstdlib>
#include <set>
#include <vector>

#include "common/base/error.h"
#include "common/base/text.h"
#include "worker/programs/path_kinds.h"

namespace trawl::worker {
namespace {

namespace fs = std::filesystem;

// Nobody has asked for these outputs, and the coordinator stores them for each of the best trials.
constexpr OutputLimits kUnaskedLimits{.bytes = 2'000'000'000};

// The paths are relative to the working directory, and may lead upwards from it.
std::vector<std::string> ListWritten(const ProjectLayout& layout) {
  std::vector<std::string> paths;
  std::error_code gone;
  if (is_symlink(layout.top, gone)) return paths;
  for (fs::recursive_directory_iterator entry(layout.top, gone), end; entry != end;
       entry.increment(gone)) {
    const std::string name = entry->path().filename();
    // The project itself may lie under a hidden folder.
    if (StaysInside(layout.folder.lexically_relative(entry->path()))) continue;
    if (name.starts_with('.') || name == "__pycache__" || name == "wandb") {
      entry.disable_recursion_pending();
    } else if (!entry->is_symlink(gone) && entry->is_regular_file(gone)) {
      paths.push_back(entry->path().lexically_relative(layout.folder));
    }
  }
  std::ranges::sort(paths);
  return paths;
}

// Gives a file such as "../models/best.pt" the name "models/best.pt", which a bundle can hold.
// Leaves `path` as it is if that name is taken, or leads through a link.
void MoveInside(const fs::path& folder, std::string& path) {
  std::string inner = path;
  while (inner.starts_with("../")) inner.erase(0, 3);
  std::error_code failed;
  const fs::path place = canonical(folder, failed) / inner;
  if (failed || weakly_canonical(place, failed) != place || exists(place, failed)) return;
  create_directories(place.parent_path(), failed);
  rename(folder / path, place, failed);
  if (!failed) path = inner;
}

Outputs ChooseUnasked(const fs::path& folder, std::vector<std::string>& written) {
  std::set<std::string> paths;
  for (std::string& path : written) {
    if (IsDataPath(fs::path(path).parent_path()) && !IsModelFile(fs::path(path).filename()))
      continue;
    if (!StaysInside(path)) MoveInside(folder, path);
    if (StaysInside(path)) paths.insert(path);
  }
  Outputs outputs = FitOutputs(folder, paths, kUnaskedLimits);
  if (!outputs.note.empty()) outputs.AddNote("to keep more, name the files under 'outputs'");
  return outputs;
}

// Another run may do the same at once, and then the first to finish wins.
void MoveFolder(const fs::path& source, const fs::path& target,
                const std::function<void()>& on_progress) {
  std::error_code failed;
  rename(source, target, failed);
  if (failed != std::errc::cross_device_link) return;
  std::string staging = target.parent_path() / ".trawl-XXXXXX";
  if (mkdtemp(staging.data()) == nullptr) return;
  const fs::path whole = staging / target.filename();
  create_directory(whole, failed);
  for (fs::recursive_directory_iterator entry(source, failed), end; !failed && entry != end;) {
    const fs::path place = whole / entry->path().lexically_relative(source);
    if (is_directory(entry->symlink_status(failed))) {
      create_directory(place, failed);
    } else {
      copy(entry->path(), place, fs::copy_options::copy_symlinks, failed);
    }
    on_progress();
    if (!failed) entry.increment(failed);
  }
  if (!failed) rename(whole, target, failed);
  fs::remove_all(staging, failed);
}

}  // namespace

Harvest CollectHarvest(const ProjectLayout& layout, std::span<const std::string> patterns) {
  // The inode in a stamp proves that a path still leads to our file, and not into the project.
  for (const auto& [file, stamp] : layout.placed) {
    if (StampOf(file) == stamp) unlink(file.c_str());
  }
  std::vector<std::string> written = ListWritten(layout);
  Harvest harvest{.outputs = patterns.empty() ? ChooseUnasked(layout.folder, written)
                                              : ChooseOutputs(layout.folder, patterns)};
  std::erase_if(written, [&](const std::string& path) {
    return std::ranges::binary_search(harvest.outputs.files, path, {}, &SizedFile::path);
  });
  if (!written.empty()) {
    harvest.remark = Concat("the program wrote ", SomeQuoted(written),
                            ", which the trial does not keep; name what to keep under 'outputs'");
  }

  std::vector<std::string> changed;
  for (const auto& [path, stamp] : layout.shared) {
    if (StampOf(layout.origin / path) != stamp) changed.push_back(path);
  }
  if (!changed.empty()) {
    harvest.outputs.AddNote(
        Concat(SomeQuoted(changed), " changed in the project, which all runs share; ",
               "if the program writes a file, name it under 'outputs' to give each run its own"));
  }
  return harvest;
}

void ShareDownloads(const ProjectLayout& layout, const std::function<void()>& on_progress) {
  if (!layout.sees_origin) return;
  for (const char* level : {".", ".."}) {
    std::error_code gone;
    const fs::path folder = layout.folder / level;
    for (fs::directory_iterator entry(folder, gone), end; entry != end; entry.increment(gone)) {
      const fs::path name = entry->path().filename();
      const fs::path target = layout.origin / level / name;
      if (IsDataPath(name) && name != "__pycache__" && is_directory(entry->symlink_status(gone)) &&
          !exists(symlink_status(target, gone))) {
        MoveFolder(entry->path(), target, on_progress);
      }
    }
    if (layout.folder == layout.top) return;  // What lies above it is not the project's.
  }
}

}  // namespace trawl::worker
