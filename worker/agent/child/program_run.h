#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "common/model/checkpoint.h"
#include "worker/agent/child/run.h"
#include "worker/programs/keeper.h"
#include "worker/programs/printout.h"

namespace trawl::worker {

// Runs a user's program in a fresh folder. Each line on which it prints the metric is an epoch.
class ProgramRun final : public Run {
 public:
  explicit ProgramRun(v1::TrainingJob job) : Run(std::move(job)) {}

 private:
  Ending Work(const Workshop& workshop) override;
  void Restore(const std::string& bytes);
  KeptProgram::Launch Prepare(const Workshop& workshop) const;
  ExitStatus Supervise(const Workshop& workshop);
  void Record(const std::vector<PrintedMetrics>& lines, const Workshop& workshop);
  void PublishLog();
  // Does nothing unless the checkpoint folder has changed, and is now still.
  void Save();
  // Adds a line of our own to the log.
  void Remark(const std::string& text);
  Ending Conclude(const ExitStatus& status);
  void AttachOutputs(v1::EpochReport& last);

  double seconds() const { return Seconds(Clock::now() - start_).count(); }
  std::filesystem::path work_folder() const { return scratch_ / "work"; }
  std::filesystem::path checkpoint_folder() const { return scratch_ / "checkpoint"; }

  std::filesystem::path scratch_;
  Printout printout_;
  bool log_changed_ = false;
  Metrics latest_;
  std::optional<std::string>
      unreadable_;     // The last value of the sweep's metric that was not read.
  Position position_;  // Its steps count the checkpoints, so that each is further than the last.
  std::string saved_listing_;
  Clock::time_point start_;  // As if the run had never been interrupted.
  bool timed_out_ = false;
};

}  // namespace trawl::worker
