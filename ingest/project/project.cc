#include "ingest/project/project.h"

#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cstdlib>
#include <deque>
#include <optional>
#include <utility>
#include <vector>

#include "common/base/error.h"
#include "common/os/bundle.h"
#include "common/os/files.h"
#include "ingest/project/ignore_rules.h"
#include "ingest/project/mentions.h"
#include "ingest/project/roles.h"
#include "ingest/project/secrets.h"

namespace trawl::ingest {
namespace {

namespace fs = std::filesystem;

constexpr Index kMostFileBytes = 1'000'000;
// A folder with more entries than this holds data.
constexpr Index kMostFolderEntries = 1'000;
// A folder with more JSON files than this holds records, and not settings.
constexpr Index kMostJsonFiles = 50;
constexpr Index kMostEntriesSeen = 20'000;

// Every run unpacks the bundle, so only so much is sent that the spec does not name.
struct Room {
  Index files;
  Index bytes;
};
constexpr Room kRoomForUsed{.files = 5'000, .bytes = 50'000'000};
constexpr Room kRoomForUnused{.files = 500, .bytes = 5'000'000};

// True for a home folder, for those above it, and for a shared one such as /tmp.
bool HoldsMoreThanAProject(const fs::path& folder) {
  std::error_code unseen;
  const char* home = std::getenv("HOME");
  return (home != nullptr && StaysInside(fs::canonical(home, unseen).lexically_relative(folder))) ||
         folder.parent_path() == "/home" ||
         (status(folder, unseen).permissions() & fs::perms::sticky_bit) != fs::perms::none;
}

bool IsSweepSpec(const std::string& text) {
  const auto has = [&](const std::string& key) {
    return text.starts_with(key) || text.find('\n' + key) != std::string::npos;
  };
  return has("parameters:") && (has("program:") || has("command:"));
}

std::string NameOf(std::string_view path) {
  if (path.ends_with('/')) path.remove_suffix(1);
  return std::string(path.substr(path.rfind('/') + 1));
}

std::string StemOf(std::string_view path) {
  const std::string name = NameOf(path);
  return name.substr(0, name.find('.'));
}

template <typename Paths>
bool HasUnder(const Paths& paths, const std::string& folder) {
  // In byte order, '0' follows '/'.
  return paths.lower_bound(folder) != paths.lower_bound(folder.substr(0, folder.size() - 1) + '0');
}

class Survey {
 public:
  explicit Survey(const ProjectRequest& request)
      : request_(request), project_{.folder = request.folder} {}

  Project Finish() && {
    arguments_.Add(request_.arguments);
    mentions_ = arguments_;
    for (const std::string& path : request_.started) TakeNamed(path);
    for (const std::string& path : request_.listed) TakeNamed(path);
    for (const std::string& path : request_.secrets) project_.left[path] = Reason::kSecret;
    Open("");
    if (!request_.only_named) {
      while (TakeUsed()) {
      }
      if (!HoldsMoreThanAProject(request_.folder)) TakeUnused();
    }
    for (const std::string& path : waiting_) project_.left[path] = WhyUnused(path);
    CompleteManifest();
    MergeLeft();
    return std::move(project_);
  }

 private:
  fs::path Whole(const std::string& path) const { return request_.folder / path; }

  void TakeNamed(const std::string& path) {
    std::error_code unseen;
    const auto bytes = static_cast<Index>(file_size(Whole(path), unseen));
    const bool is_text = request_.started.contains(path) || RoleOf(Whole(path)) <= Role::kJson;
    const bool is_read = is_text && !unseen && bytes <= kMostFileBytes;
    const std::string text = is_read ? ReadFile(Whole(path), kMostBundleBytes) : "";
    if (request_.started.contains(path) && HoldsSecret(text)) project_.exposed.push_back(path);
    Send(path, bytes, text, /*is_used=*/true);
    if (!project_.incidental.contains(path)) project_.named.insert(path);
  }

  void Send(const std::string& path, Index bytes, const std::string& text, bool is_used) {
    if (!project_.sent.emplace(path, bytes).second) return;
    std::error_code unseen;
    if (equivalent(Whole(path), request_.spec, unseen) || IsOwnOutput(Whole(path)) ||
        (RoleOf(Whole(path)) == Role::kSettings && IsSweepSpec(text))) {
      project_.incidental.insert(path);
    } else if (is_used) {
      project_.manifest.essential.push_back(path);
      if (arguments_.HasWordsOf(StemOf(path))) project_.selected.insert(path);
      mentions_.Add(text);
    }
  }

  // Returns the sorted entries of a folder that are worth a look.
  std::vector<std::string> List(const std::string& folder) {
    const bool holds_program = folder.empty() || HasUnder(request_.started, folder);
    std::vector<std::string> paths;
    std::error_code unseen;
    for (fs::directory_iterator entry(Whole(folder), unseen), end; entry != end;
         entry.increment(unseen)) {
      const bool is_folder = entry->is_directory(unseen);
      if (!is_folder && !entry->is_regular_file(unseen)) continue;
      if (std::ssize(paths) >= kMostFolderEntries) {
        project_.left[folder + (holds_program ? "*" : "")] = Reason::kData;
        if (!holds_program) return {};
        // The code lies among the data, so the rest of the names are searched for it.
        const bool has_room = std::ssize(paths) < kMostEntriesSeen / 2;
        if (!has_room || (!is_folder && RoleOf(entry->path()) > Role::kSettings)) continue;
      }
      paths.push_back(folder + entry->path().filename().native() + (is_folder ? "/" : ""));
    }
    entries_seen_ += std::ssize(paths);
    std::ranges::sort(paths);
    return paths;
  }

  // Has each entry of a folder wait or stay.
  void Open(const std::string& folder) {
    const std::vector<std::string> paths = List(folder);
    const bool is_crowded = project_.left.contains(folder + "*");
    const auto json_files =
        std::ranges::count_if(paths, [](const auto& path) { return path.ends_with(".json"); });
    for (const std::string& path : paths) {
      if (project_.sent.contains(path) || project_.left.contains(path)) continue;
      const std::optional<Reason> reason = Screen(path, json_files > kMostJsonFiles);
      if (!reason) {
        waiting_.push_back(path);
      } else if (!is_crowded || reason != Reason::kData) {
        project_.left[path] = *reason;
      }
    }
  }

  // Returns why an entry stays, if that follows from its name and its place.
  std::optional<Reason> Screen(const std::string& path, bool is_among_records) {
    const std::string name = NameOf(path);
    // Scripts ask Git which commit they are.
    if (name == ".git") return Reason::kTool;
    if (path.ends_with('/')) {
      if (IsSecretName(name)) return Reason::kSecret;
      if (IsToolFolder(Whole(path).parent_path())) return Reason::kTool;
    } else {
      if (IsSecretName(name) || name == "token") return Reason::kSecret;
      const Role role = RoleOf(Whole(path));
      if (role != Role::kCode && IsOutput(path)) return Reason::kOutput;
      if (role == Role::kOther || (role == Role::kJson && is_among_records)) return Reason::kData;
    }
    if (request_.only_named) return Reason::kUnused;
    if (!rules_) rules_.emplace(request_.folder);
    return rules_->Ignores(path) ? std::optional(Reason::kIgnored) : std::nullopt;
  }

  bool IsOutput(const std::string& path) const {
    const std::size_t slash = path.find('/');
    return (slash != std::string::npos && IsResultsFolder(path.substr(0, slash))) ||
           std::ranges::any_of(request_.outputs,
                               [&](const std::string& output) {
                                 return (path + "/").starts_with((fs::path(output) / "").native());
                               }) ||
           IsOwnOutput(Whole(path));
  }

  // True if the files that are used so far mention this entry of a folder that they mention.
  bool IsMentioned(const std::string& path) const {
    const std::string name = NameOf(path);
    const bool is_nested = path.find('/') < path.size() - 1;
    if (path.ends_with('/')) {
      std::error_code unseen;
      return name == "src" || HasUnder(request_.started, path) || mentions_.HasWordsOf(name) ||
             (is_nested && ImportsWholeFolders() && exists(Whole(path) / "__init__.py", unseen));
    }
    if (mentions_.HasFileName(name) || name == ".project-root" || name.starts_with("__"))
      return true;
    if (name.starts_with('.')) return false;
    // Modules and groups of settings are named without their extensions, and often in pieces.
    const std::string stem = StemOf(path);
    switch (RoleOf(Whole(path))) {
      case Role::kCode:
        if (is_nested && ImportsWholeFolders()) return true;
        return ImportsByName() ? mentions_.HasPartsOf(stem) : mentions_.HasWordsOf(stem);
      case Role::kSettings:
        return is_nested ? mentions_.HasPartsOf(stem) : mentions_.HasWordsOf(stem);
      case Role::kJson: return is_nested && mentions_.HasWordsOf(stem);
      case Role::kSmallData:
      case Role::kOther: return false;
    }
    Unreachable();
  }

  bool ImportsByName() const {
    return mentions_.HasAny({"import_module", "__import__", "spec_from_file_location"});
  }

  bool ImportsWholeFolders() const {
    return mentions_.HasAny({"iter_modules", "walk_packages"}) ||
           (ImportsByName() &&
            mentions_.HasAny({"listdir", "scandir", "iterdir", "glob", "rglob"}));
  }

  // Returns whether it took any entry, which may mention others.
  bool TakeUsed() {
    bool has_taken = false;
    for (const std::string& path : std::exchange(waiting_, {})) {
      if (IsMentioned(path)) {
        Take(path, /*is_used=*/true);
        has_taken = true;
      } else {
        waiting_.push_back(path);
      }
    }
    return has_taken;
  }

  void TakeUnused() {
    room_ = kRoomForUnused;
    while (!waiting_.empty()) {
      const std::string path = std::move(waiting_.front());
      waiting_.pop_front();
      if (const Reason reason = WhyUnused(path); reason == Reason::kUnused) {
        Take(path, /*is_used=*/false);
      } else {
        project_.left[path] = reason;
      }
    }
  }

  Reason WhyUnused(const std::string& path) const {
    if (path.ends_with('/')) return IsOutput(path) ? Reason::kOutput : Reason::kUnused;
    if (NameOf(path).starts_with('.')) return Reason::kTool;
    const Role role = RoleOf(Whole(path));
    const bool is_record = role == Role::kJson && path.starts_with("data");
    return role == Role::kSmallData || is_record ? Reason::kData : Reason::kUnused;
  }

  void Take(const std::string& path, bool is_used) {
    const std::optional<Reason> reason =
        path.ends_with('/') ? TakeFolder(path, is_used) : TakeFile(path, is_used);
    if (reason) project_.left[path] = *reason;
  }

  std::optional<Reason> TakeFolder(const std::string& path, bool is_used) {
    std::error_code unseen;
    if (is_symlink(Whole(path).parent_path(), unseen)) {
      // A link usually leads to data on another disk, but it may lead to a shared package.
      const bool is_code =
          HasUnder(request_.started, path) || exists(Whole(path) / "__init__.py", unseen);
      if (!is_used || !is_code || !linked_.insert(canonical(Whole(path), unseen)).second)
        return Reason::kData;
    }
    if (entries_seen_ >= kMostEntriesSeen) return Reason::kLarge;
    Open(path);
    return std::nullopt;
  }

  std::optional<Reason> TakeFile(const std::string& path, bool is_used) {
    std::error_code unseen;
    const auto bytes = static_cast<Index>(file_size(Whole(path), unseen));
    if (unseen || access(Whole(path).c_str(), R_OK) != 0) return Reason::kData;
    if (bytes > std::min(kMostFileBytes, room_.bytes) || room_.files == 0) return Reason::kLarge;
    const Role role = RoleOf(Whole(path));
    if (IsUnnamedSecret(request_.folder, path, "*")) {
      // Without this file the program could not start, even on this machine.
      if (is_used && role <= Role::kJson) needed_secrets_.insert(path);
      return Reason::kSecret;
    }
    room_ = {.files = room_.files - 1, .bytes = room_.bytes - bytes};
    const bool is_text = role <= Role::kJson;
    Send(path, bytes, is_text ? ReadFile(Whole(path), kMostBundleBytes) : "", is_used && is_text);
    return std::nullopt;
  }

  void CompleteManifest() {
    ProjectManifest& manifest = project_.manifest;
    if (struct stat folder{}; stat(request_.folder.c_str(), &folder) == 0) {
      manifest.owner = folder.st_uid;
      manifest.inode = static_cast<Index>(folder.st_ino);
    }
    for (const auto& [path, reason] : project_.left) {
      const bool is_loaded = NameOf(path).starts_with(".env") && mentions_.HasWordsOf("dotenv");
      if (reason == Reason::kSecret && !is_loaded && !needed_secrets_.contains(path))
        manifest.withheld.push_back(path.substr(0, path.find_last_not_of('/') + 1));
    }
  }

  // Lets a folder from which nothing travels stand for its entries, except for credentials.
  void MergeLeft() {
    for (const auto& [path, reason] : std::exchange(project_.left, {})) {
      std::size_t slash = path.find('/');
      while (slash != std::string::npos && HasUnder(project_.sent, path.substr(0, slash + 1)))
        slash = path.find('/', slash + 1);
      const bool stands_alone = slash == std::string::npos || reason == Reason::kSecret;
      Reason& merged =
          project_.left.try_emplace(stands_alone ? path : path.substr(0, slash + 1), reason)
              .first->second;
      if (merged != reason && merged != Reason::kSecret) merged = Reason::kData;
    }
  }

  const ProjectRequest& request_;
  Project project_;
  std::optional<IgnoreRules> rules_;
  Mentions arguments_;
  Mentions mentions_;
  std::deque<std::string> waiting_;  // These entries may yet travel.
  std::set<fs::path> linked_;        // The folders that were entered through a link.
  std::set<std::string> needed_secrets_;
  Index entries_seen_ = 0;
  Room room_ = kRoomForUsed;
};

std::pair<std::string_view, std::string_view> WordsFor(Reason reason) {
  switch (reason) {
    case Reason::kSecret: return {"credentials", "may hold credentials"};
    case Reason::kIgnored: return {"ignored", "ignored by Git"};
    case Reason::kData: return {"data", "neither code nor settings"};
    case Reason::kLarge: return {"large", "too large to send unasked"};
    case Reason::kOutput: return {"output", "written by runs"};
    case Reason::kTool: return {"tool", "kept by a tool"};
    case Reason::kUnused: return {"unused", "not asked for"};
  }
  Unreachable();
}

}  // namespace

std::string_view Name(Reason reason) { return WordsFor(reason).first; }

std::string_view Describe(Reason reason) { return WordsFor(reason).second; }

Index Project::bytes() const {
  Index total = 0;
  for (const auto& [path, size] : sent) total += size;
  return total;
}

Project SurveyProject(const ProjectRequest& request) { return Survey(request).Finish(); }

}  // namespace trawl::ingest
