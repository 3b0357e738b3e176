#include "worker/programs/run_folder.h"

#include <sys/stat.h>
#include <unistd.h>

#include <array>

namespace trawl::worker {
namespace {

namespace fs = std::filesystem;

// Machines may share $TMPDIR without seeing one another's locks.
std::string LockName() {
  std::array<char, 256> host{};
  gethostname(host.data(), host.size() - 1);
  return Concat(host.data(), ".lock");
}

bool IsAbandoned(const fs::path& folder) {
  struct stat status{};
  if (!folder.filename().native().starts_with("trawl-") || lstat(folder.c_str(), &status) != 0 ||
      !S_ISDIR(status.st_mode) || status.st_uid != geteuid()) {
    return false;
  }
  const fs::path lock = folder / LockName();
  try {
    return exists(lock) && FileLock(lock).TryLock(FileLock::Mode::kExclusive);
  } catch (const std::exception&) {
    return false;  // Its owner is removing it.
  }
}

}  // namespace

// The lock gets its name only once it is held.
RunFolder::RunFolder() : lock_(path() / "lock") {
  lock_.Lock(FileLock::Mode::kExclusive);
  fs::rename(path() / "lock", path() / LockName());
}

RunFolder::~RunFolder() { RemoveRunFolder(path()); }

void RemoveRunFolder(const fs::path& folder) {
  const fs::path lock = folder / LockName();
  std::error_code ignored;
  for (fs::directory_iterator entry(folder, ignored), end; entry != end; entry.increment(ignored)) {
    if (entry->path() != lock) fs::remove_all(entry->path(), ignored);
  }
  fs::remove_all(folder, ignored);
}

void RemoveAbandonedRunFolders() {
  std::error_code ignored;
  for (fs::directory_iterator entry(fs::temp_directory_path(ignored), ignored), end; entry != end;
       entry.increment(ignored)) {
    if (IsAbandoned(entry->path())) RemoveRunFolder(entry->path());
  }
}

}  // namespace trawl::worker
