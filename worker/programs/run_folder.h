#pragma once

#include <filesystem>

#include "common/os/file_lock.h"
#include "common/os/scratch_folder.h"

namespace trawl::worker {

// The private folder of one run of a program, under $TMPDIR. It is removed with this object, or by
// RemoveAbandonedRunFolders if this process is killed.
class RunFolder {
 public:
  // Throws Failure.
  RunFolder();
  ~RunFolder();
  RunFolder(const RunFolder&) = delete;
  RunFolder& operator=(const RunFolder&) = delete;

  const std::filesystem::path& path() const { return folder_.path(); }

 private:
  ScratchFolder folder_;
  FileLock lock_;
};

// Removes a run's folder, and its lock last, so that RemoveAbandonedRunFolders can finish the work
// if this process is killed meanwhile.
void RemoveRunFolder(const std::filesystem::path& folder);

// Removes the run folders that this account has on this machine, and that no live process holds.
void RemoveAbandonedRunFolders();

}  // namespace trawl::worker
