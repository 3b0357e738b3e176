#pragma once

#include <filesystem>
#include <functional>
#include <string>
#include <string_view>

#include "worker/programs/checkpoint_copy.h"
#include "worker/programs/program_process.h"
#include "worker/programs/stopwatch.h"
#include "worker/runner/program_blobs.h"

namespace trawl::worker {

// Decides when a program's checkpoint folder is worth sending, and packs it. If saving fails, it
// says so and the program goes on.
class CheckpointSaver {
 public:
  struct Hooks {
    std::function<void()> on_progress;
    // Returns the run's epochs and metrics, just before they are packed.
    std::function<ProgramState()> describe_run;
    std::function<void(PackedBlob checkpoint, Index epochs)> publish;
    std::function<void(const std::string& text)> remark;
  };

  // Creates `folder` for the program, and `copy` for itself. `stopwatch` must outlive it.
  CheckpointSaver(std::filesystem::path folder, const std::filesystem::path& copy,
                  Stopwatch& stopwatch, Hooks hooks);

  // Fills the folder from a checkpoint, and throws as UnpackCheckpoint does.
  ProgramState Restore(std::string_view bytes, const std::function<void()>& on_progress);

  // Saves the folder if it has changed. Returns false if it is waiting for a file that is being
  // written, and should be called again soon.
  bool SaveWhileRunning(const ProgramProcess& program);
  // Call it before a signal that may end the program.
  void ObserveOpenFiles(const ProgramProcess& program);
  // `has_failed` is true if the program ended with an error that no signal from here prompted.
  void SaveAfterExit(const ExitStatus& status, bool has_failed);

 private:
  void Save();
  void Try(const std::function<void()>& step);
  CheckpointCopy::OpenFileFinder OpenFileFinderFor(const ProgramProcess& program) const;

  const std::filesystem::path folder_;
  Stopwatch& stopwatch_;
  const Hooks hooks_;
  CheckpointCopy copy_;
  Index saves_ = 0;  // A checkpoint has this as its steps, so that each is further than the last.
  Seconds saved_at_{0};
  std::string failure_;  // The last failure that it remarked on.
};

}  // namespace trawl::worker
