#include "ingest/project/ignore_rules.h"

#include <git2.h>
#include <git2/sys/repository.h>

#include "common/base/error.h"
#include "common/base/text.h"
#include "common/os/bundle.h"

namespace trawl::ingest {
namespace {

void Check(int status) {
  if (status < 0)
    throw Failure("cannot read the rules of .gitignore: ", Printable(git_error_last()->message));
}

}  // namespace

void IgnoreRules::Free::operator()(git_index* index) const { git_index_free(index); }

void IgnoreRules::Free::operator()(git_repository* repository) const {
  git_repository_free(repository);
}

IgnoreRules::IgnoreRules(const std::filesystem::path& folder) {
  static const int started = git_libgit2_init();
  Check(started);
  // Nothing in a repository is executed, so it may be another account's, as it is in a container.
  Check(git_libgit2_opts(GIT_OPT_SET_OWNER_VALIDATION, 0));
  if (OpenRepository(folder) && (prefix_.empty() || !Ignores(""))) return;
  index_.reset();
  prefix_.clear();
  git_repository* in_memory = nullptr;
  Check(git_repository_new(&in_memory));
  repository_.reset(in_memory);
  Check(git_repository_set_workdir(in_memory, folder.c_str(), /*update_gitlink=*/0));
}

bool IgnoreRules::OpenRepository(const std::filesystem::path& folder) {
  git_repository* repository = nullptr;
  if (git_repository_open_ext(&repository, folder.c_str(), 0, nullptr) < 0) return false;
  repository_.reset(repository);
  const char* top = git_repository_workdir(repository);
  if (top == nullptr) return false;
  const std::filesystem::path inner = folder.lexically_relative(top);
  if (!StaysInside(inner)) return false;
  if (inner != ".") prefix_ = inner.native() + "/";
  if (git_index* index = nullptr; git_repository_index(&index, repository) == 0)
    index_.reset(index);
  return true;
}

bool IgnoreRules::Ignores(const std::string& path) const {
  const std::string whole = prefix_ + path;
  int ignored = 0;
  Check(git_ignore_path_is_ignored(&ignored, repository_.get(), whole.c_str()));
  if (ignored == 0 || !index_) return ignored != 0;
  const auto find = whole.ends_with('/') ? git_index_find_prefix : git_index_find;
  return find(nullptr, index_.get(), whole.c_str()) != 0;
}

}  // namespace trawl::ingest
