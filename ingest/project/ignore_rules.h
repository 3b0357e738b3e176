#pragma once

#include <filesystem>
#include <memory>
#include <string>

struct git_index;
struct git_repository;

namespace trawl::ingest {

// Says what Git would ignore in a folder, which may be a repository, a part of one, or a plain
// folder with `.gitignore` files. A folder that its repository ignores whole counts as a plain one.
class IgnoreRules {
 public:
  // `folder` is canonical. Throws Failure.
  explicit IgnoreRules(const std::filesystem::path& folder);

  // `path` is relative to the folder, and ends with a slash if it is a folder's. As in Git, what is
  // tracked is never ignored. Throws Failure if the rules cannot be read.
  bool Ignores(const std::string& path) const;

 private:
  struct Free {
    void operator()(git_index* index) const;
    void operator()(git_repository* repository) const;
  };

  bool OpenRepository(const std::filesystem::path& folder);

  std::unique_ptr<git_repository, Free> repository_;
  std::unique_ptr<git_index, Free> index_;  // A plain folder has none.
  std::string prefix_;                      // The folder's path within the repository.
};

}  // namespace trawl::ingest
