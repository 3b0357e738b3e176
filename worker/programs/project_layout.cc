#include "worker/programs/project_layout.h"

#include <fnmatch.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <chrono>
#include <cstdint>
#include <limits>
#include <optional>
#include <ranges>
#include <utility>

#include "common/base/error.h"
#include "common/base/text.h"
#include "common/os/bundle.h"
#include "common/os/files.h"
#include "common/os/project_manifest.h"
#include "worker/programs/path_kinds.h"
#include "worker/programs/printout.h"

namespace trawl::worker {
namespace {

namespace fs = std::filesystem;

// These limits keep the cost of a layout from growing with the project's data.
constexpr Index kMostFolderEntries = 1'000;
constexpr Index kMostNestedEntries = 300;
constexpr Index kLevelsAbove = 3;
constexpr Index kMostCopies = 100;
constexpr Index kMostCopyBytes = 256'000;
constexpr Index kMostBytesCopied = 2'000'000;
constexpr Index kMostModelBytesCopied = 500'000'000;
// A folder whose name does not say that runs write in it is private only within these limits.
constexpr Index kMostEntriesOfSmallFolder = 100;
constexpr Index kMostEntriesOfSmallFolders = 300;

using Entries = std::vector<fs::directory_entry>;

// Returns a folder's entries in order, or nothing if it has more than `most`.
std::optional<Entries> List(const fs::path& folder, Index most) {
  Entries entries;
  std::error_code unseen;
  for (fs::directory_iterator entry(folder, unseen), end; entry != end; entry.increment(unseen)) {
    if (std::ssize(entries) >= most) return std::nullopt;
    entries.push_back(*entry);
  }
  std::ranges::sort(entries, {}, &fs::directory_entry::path);
  return entries;
}

std::vector<std::string> PartsOf(const fs::path& path) {
  std::vector<std::string> parts(path.begin(), path.end());
  std::erase_if(parts, [](const std::string& part) { return part.empty() || part == "."; });
  return parts;
}

// How a pattern of `outputs` bears on a path.
enum class Fit : std::uint8_t { kNone, kMatchesWithin, kMatches };

Fit FitOf(std::span<const std::string> pattern, std::span<const std::string> path) {
  if (pattern.empty()) return Fit::kMatches;
  if (path.empty()) return Fit::kMatchesWithin;
  if (pattern[0] == "**")
    return std::max(FitOf(pattern.subspan(1), path), FitOf(pattern, path.subspan(1)));
  if (fnmatch(pattern[0].c_str(), path[0].c_str(), FNM_PERIOD) != 0) return Fit::kNone;
  return FitOf(pattern.subspan(1), path.subspan(1));
}

bool IsAllStars(const std::string& part) {
  return part.find_first_not_of('*') == std::string::npos;
}

// Returns the first name in a path that does not lead upwards.
std::string TopName(std::string_view path) {
  while (path.starts_with("../")) path.remove_prefix(3);
  return std::string(path.substr(0, path.find('/')));
}

class Builder {
 public:
  Builder(ProjectLayout& layout, std::string_view bundle, const ProgramText& text,
          std::span<const std::string> outputs)
      : layout_(layout),
        origin_(layout.origin),
        text_(text),
        outputs_(outputs),
        contents_(ReadBundle(bundle)) {
    if (!contents_.manifest.empty()) manifest_ = DecodeManifest(contents_.manifest);
    for (const std::string& pattern : outputs_) {
      // A pattern such as "*" asks for all that is written, and says nothing of where.
      if (!std::ranges::all_of(PartsOf(pattern), IsAllStars)) patterns_.push_back(PartsOf(pattern));
    }
    layout.sees_origin = SeesOrigin();
    if (layout.sees_origin) LinkSurroundings();
    CreateFolder(layout.folder);
    UnpackFiles(bundle, layout.folder);
    for (const std::string_view path : contents_.files | std::views::keys) {
      // A file that `outputs` names is kept even if the program leaves it as it is.
      if (std::ranges::count(outputs_, path) == 0) PlaceFile(layout.folder / path);
    }
    if (!layout.sees_origin) return;
    AddFolder("");
    for (const std::string& prefix : written_beside_) AddFolder(prefix);
    AddModels();
  }

 private:
  // A stranger's folder at the same path must not be able to slip its code into the run.
  bool SeesOrigin() const {
    struct stat folder{};
    if (contents_.manifest.empty() || !origin_.is_absolute() ||
        origin_ != origin_.lexically_normal() || stat(origin_.c_str(), &folder) != 0 ||
        access(origin_.c_str(), R_OK | X_OK) != 0 ||
        (folder.st_uid != geteuid() && std::cmp_not_equal(folder.st_uid, manifest_.owner))) {
      return false;
    }
    const auto is_there = [&](const std::string& path) {
      return access((origin_ / path).c_str(), F_OK) == 0;
    };
    const auto is_same = [&](const std::string& path) {
      const auto file = contents_.files.find(path);
      return file != contents_.files.end() && HasContents(origin_ / path, file->second);
    };
    const std::vector<std::string>& code = manifest_.essential;
    const auto inode = static_cast<Index>(folder.st_ino);
    if (inode == manifest_.inode) return code.empty() || std::ranges::any_of(code, is_there);
    return !code.empty() && std::ranges::all_of(code, is_same);
  }

  // Repeats the folders above the project, so that a path such as "../data" leads where it did.
  void LinkSurroundings() {
    std::vector<std::pair<fs::path, Entries>> levels;
    Index room = kMostFolderEntries;
    for (fs::path inner = origin_; inner.has_relative_path() && std::ssize(levels) < kLevelsAbove;
         inner = inner.parent_path()) {
      std::error_code unseen;
      // Anyone may put anything in a folder such as /tmp.
      const fs::perms permissions = status(inner.parent_path(), unseen).permissions();
      if ((permissions & fs::perms::sticky_bit) != fs::perms::none) break;
      std::optional<Entries> entries = List(inner.parent_path(), room);
      if (!entries) break;
      room -= std::ssize(*entries);
      levels.emplace_back(inner.filename(), *std::move(entries));
    }
    std::string upwards;
    for (std::size_t level = 0; level < levels.size(); ++level) upwards += "../";
    for (const auto& [inner, entries] : levels | std::views::reverse) {
      CreateFolder(layout_.folder);
      for (const fs::directory_entry& entry : entries) {
        const std::string name = entry.path().filename();
        if (name == inner || (name.starts_with('.') && name != ".git")) continue;
        if (std::error_code unseen;
            IsWrittenByRuns(name) && entry.is_directory(unseen) && text_.Has(upwards + name)) {
          written_beside_.push_back(upwards + name + "/");
        } else {
          Link(entry.path(), layout_.folder / name);
        }
      }
      upwards.erase(0, 3);
      layout_.folder /= inner;
    }
  }

  Fit FitOfOutputs(const std::string& path) const {
    if (path.starts_with("../")) return Fit::kNone;
    const std::vector<std::string> parts = PartsOf(path);
    Fit best = Fit::kNone;
    for (const std::vector<std::string>& pattern : patterns_) {
      const Fit fit = FitOf(pattern, parts);
      // A pattern such as "**/*.pt" could match within any folder.
      if (fit == Fit::kMatches || !IsAllStars(pattern[0])) best = std::max(best, fit);
    }
    return best;
  }

  // `prefix` is the folder's path with a slash after it, or is empty for the project itself.
  auto SentUnder(const std::string& prefix) const {
    const auto first = contents_.files.lower_bound(prefix);
    return std::ranges::subrange(
        first, std::find_if_not(first, contents_.files.end(),
                                [&](const auto& file) { return file.first.starts_with(prefix); }));
  }

  // True if a link to the project's folder would give the run other code, or shared outputs.
  bool MustBePrivate(const std::string& prefix) const {
    const auto is_written = [&](const fs::path& pattern) {
      return pattern.lexically_normal().native().starts_with(prefix);
    };
    const auto is_stale = [&](const auto& file) {
      return !HasContents(origin_ / file.first, file.second);
    };
    return std::ranges::any_of(outputs_, is_written) ||
           std::ranges::any_of(SentUnder(prefix), is_stale);
  }

  // Gives the run either a link to one of the project's folders, or a private folder of links.
  void AddFolder(const std::string& prefix) {
    const fs::path source = (origin_ / prefix).parent_path();
    const fs::path place = (layout_.folder / prefix).parent_path();
    const std::string top_name = TopName(prefix);
    const Fit fit = FitOfOutputs(prefix);
    std::error_code unseen;
    const bool has_code = prefix.empty() || !SentUnder(prefix).empty();
    const bool is_written =
        fit != Fit::kNone || (!is_symlink(source, unseen) &&
                              (IsWrittenByRuns(top_name) || IsResultsFolder(source.filename())));
    const bool has_secret = std::ranges::any_of(
        manifest_.withheld, [&](const std::string& path) { return path.starts_with(prefix); });
    if (!has_code && !is_written && !has_secret) {
      if (!TryAddSmallFolder(prefix)) Link(source, place);
      return;
    }

    const bool is_nested = !has_code && prefix.find('/', prefix.find(top_name)) + 1 < prefix.size();
    std::optional<Entries> entries = List(source, is_nested ? nested_room_ : kMostFolderEntries);
    if (!entries && fit == Fit::kMatches) entries.emplace();
    if (!entries && MustBePrivate(prefix))
      entries = List(source, std::numeric_limits<Index>::max());
    if (!entries) {
      remove_all(place);  // It holds only what was unpacked.
      Link(source, place);
      return;
    }
    if (is_nested) nested_room_ = std::max<Index>(nested_room_ - std::ssize(*entries), 0);
    AddEntries(prefix, *entries);
  }

  // A program may save its model in a folder of any name, such as "trained".
  bool TryAddSmallFolder(const std::string& prefix) {
    const fs::path source = (origin_ / prefix).parent_path();
    const std::string name = source.filename();
    if (std::error_code unseen; name.starts_with('.') || IsDataPath(prefix) ||
                                is_symlink(source, unseen) || !text_.HasPartsOf(name)) {
      return false;
    }
    const std::optional<Entries> entries =
        List(source, std::min(small_room_, kMostEntriesOfSmallFolder));
    if (!entries) return false;
    small_room_ -= std::ssize(*entries);
    AddEntries(prefix, *entries);
    return true;
  }

  void AddEntries(const std::string& prefix, const Entries& entries) {
    CreateFolder((layout_.folder / prefix).parent_path().lexically_normal());
    for (const fs::directory_entry& entry : entries)
      AddEntry(prefix + entry.path().filename().native(), entry);
  }

  void AddEntry(const std::string& path, const fs::directory_entry& entry) {
    const fs::path name = entry.path().filename();
    if (contents_.files.contains(path) || name == "__pycache__" || name == ".trawl" ||
        (name == "wandb" && SentUnder(path + "/").empty())) {
      return;
    }
    std::error_code unseen;
    const bool is_folder = entry.is_directory(unseen);
    if (std::ranges::count(manifest_.withheld, path) > 0 ||
        (!is_folder && FitOfOutputs(path) == Fit::kMatches)) {
      layout_.hidden.push_back(path);
    } else if (is_folder) {
      AddFolder(path + "/");
    } else if (!TryCopySmall(path, entry)) {
      const std::string top_name = TopName(path);
      if (IsModelFile(name) && entry.is_regular_file(unseen) &&
          text_.HasPartsOf(top_name.substr(0, top_name.find('.')))) {
        models_.emplace(entry.last_write_time(unseen), path);
      } else {
        Share(path);
      }
    }
  }

  // Runs that saved through one link would overwrite the user's model, and load one another's. The
  // newest files come first, since the program is likeliest to write those again.
  void AddModels() {
    Index room = kMostModelBytesCopied;
    for (const std::string& path : models_ | std::views::values | std::views::reverse) {
      std::error_code failed;
      const auto bytes = static_cast<Index>(file_size(origin_ / path, failed));
      if (!failed && bytes <= room && TryCopy(path)) {
        room -= bytes;
      } else {
        Share(path);
      }
    }
  }

  void Share(const std::string& path) {
    const fs::path source = origin_ / path;
    Link(source, layout_.folder / path);
    // The log of this very sweep may be among the files.
    const bool is_log = path.ends_with(".log") || path.ends_with(".out");
    if (std::error_code unseen; !is_log && is_regular_file(source, unseen))
      layout_.shared[path] = StampOf(source);
  }

  // A run that overwrites its copy of a small file harms neither the project nor other runs.
  bool TryCopySmall(const std::string& path, const fs::directory_entry& entry) {
    if (copies_ == kMostCopies) return false;
    std::error_code failed;
    const auto bytes = static_cast<Index>(entry.file_size(failed));
    if (failed || bytes > kMostCopyBytes || bytes_copied_ + bytes > kMostBytesCopied ||
        !TryCopy(path)) {
      return false;
    }
    ++copies_;
    bytes_copied_ += bytes;
    return true;
  }

  // The copy keeps its age, by which a program may find its latest checkpoint.
  bool TryCopy(const std::string& path) {
    const fs::path place = layout_.folder / path;
    std::error_code failed;
    const fs::file_time_type time = last_write_time(origin_ / path, failed);
    if (failed || !copy_file(origin_ / path, place, failed)) {
      if (failed != std::errc::file_exists) remove(place, failed);
      return false;
    }
    PlaceFile(place, time);
    return true;
  }

  // The clock of a file system is coarse, so only an earlier time shows every later write.
  void PlaceFile(const fs::path& file, fs::file_time_type time = fs::file_time_type::max()) {
    last_write_time(file, std::min(time, earlier_));
    layout_.placed[file] = StampOf(file);
  }

  void Link(const fs::path& source, const fs::path& place) {
    std::error_code code;
    create_symlink(source, place, code);
    if (code == std::errc::file_exists) return;
    if (code) throw Failure("cannot write ", Printable(place.native()), ": ", code.message());
    layout_.placed[place] = StampOf(place);
  }

  ProjectLayout& layout_;
  const fs::path& origin_;
  const ProgramText& text_;
  std::span<const std::string> outputs_;
  BundleContents contents_;
  ProjectManifest manifest_;
  std::vector<std::vector<std::string>> patterns_;
  fs::file_time_type earlier_ = fs::file_time_type::clock::now() - std::chrono::minutes(1);
  std::vector<std::string> written_beside_;  // The private folders beside the project.
  std::multimap<fs::file_time_type, std::string> models_;  // They wait for AddModels.
  Index nested_room_ = kMostNestedEntries;
  Index small_room_ = kMostEntriesOfSmallFolders;
  Index copies_ = 0;
  Index bytes_copied_ = 0;
};

}  // namespace

ProjectLayout LayOutProject(std::string_view bundle, const ProgramText& text, fs::path origin,
                            std::span<const std::string> outputs, const fs::path& top) {
  ProjectLayout layout{.origin = std::move(origin), .top = top, .folder = top};
  const Builder builder(layout, bundle, text, outputs);
  return layout;
}

FileStamp StampOf(const fs::path& file) {
  struct stat status{};
  if (lstat(file.c_str(), &status) != 0) return {};
  return {status.st_dev, status.st_ino,
          (status.st_mtim.tv_sec * 1'000'000'000) + status.st_mtim.tv_nsec};
}

std::string ProjectLayout::ExplainFailure(const std::string& last_lines) const {
  const std::string text = Lowercase(last_lines);
  const auto says = [&](const std::string& words) { return text.find(words) != std::string::npos; };
  constexpr std::array kComplaints{"no such file",   "not found",   "notfound",  "cannot open",
                                   "does not exist", "cannot find", "can't open"};
  if (std::ranges::none_of(kComplaints, says)) return "";
  if (!sees_origin) {
    return "\nThis worker had only the files that 'trawl plan' lists as sent. If the program needs "
           "another file of the project, name it under 'files'.";
  }
  const auto missed =
      std::ranges::find_if(hidden, [&](const std::string& path) { return says(Lowercase(path)); });
  if (missed == hidden.end()) return "";
  return ValidUtf8(Concat("\nThe run was not given ", Quoted(*missed),
                          ", which matches 'outputs' or may hold credentials. If the program reads "
                          "it, name it under 'files'."));
}

}  // namespace trawl::worker
