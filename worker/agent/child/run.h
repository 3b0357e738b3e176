#pragma once

#include <atomic>
#include <functional>
#include <mutex>
#include <optional>
#include <stop_token>
#include <string>

#include "trawl/v1/worker.pb.h"
#include "worker/agent/child/data_shelf.h"
#include "worker/agent/child/engine_factory.h"
#include "worker/agent/child/timesheet.h"

namespace trawl::worker {

// What the runs of a process share.
struct Workshop {
  DataShelf& shelf;
  CorePool& pool;
  EngineFactory make_engine;
  // How long a run trains between checkpoints.
  Seconds checkpoint_interval;
  // Called when a run has passed a trial or a rung, and goes on.
  std::function<void()> on_trial;
  std::optional<Index> gpu;  // The card that the process has, if any.
};

// One TrainingJob. One thread executes it, while any other may steer it and take its report.
class Run {
 public:
  virtual ~Run() = default;
  Run(const Run&) = delete;
  Run& operator=(const Run&) = delete;

  const v1::LeaseId& lease() const { return job_.lease(); }

  // Works from its checkpoint until the last trial, a mishap or a verdict to stop or yield. A
  // failure goes into the report, and is not thrown.
  void Execute(const Workshop& workshop);

  void Obey(const v1::SyncResponse::Verdict& verdict);
  void Receive(CheckpointDelivery delivery) { deliveries_.Post(std::move(delivery)); }

  // With the epochs that have ended since the last call, and the newest checkpoint and log since.
  v1::RunReport TakeReport();
  // Whether it has made progress since the last call, or has yet to get its core or its data.
  bool TakePulse() { return advanced_.exchange(false) || waiting_; }
  bool ended() const { return ended_; }
  Timesheet& timesheet() { return timesheet_; }

 protected:
  struct Ending {
    v1::RunReport::Mishap mishap = v1::RunReport::MISHAP_UNSPECIFIED;
    std::string error;
  };

  explicit Run(v1::TrainingJob job);

  // What it throws fails the run.
  virtual Ending Work(const Workshop& workshop) = 0;

  const v1::TrainingJob& job() const { return job_; }
  std::stop_token stop() const { return stop_.get_token(); }
  bool stopped() const { return stop_.stop_requested(); }
  bool yielding() const { return yielding_; }
  // For a run that has been asked to stop or to yield.
  Ending Halted() const;

  // Calls `resume` with the bytes of the job's checkpoint, if it has one. If they are damaged, or
  // `resume` throws, it logs that the run starts afresh.
  void Resume(const std::optional<CheckpointDelivery>& delivery,
              const std::function<void(const std::string&)>& resume) const;
  // Nothing if the job has none, or if asked to stop.
  std::optional<CheckpointDelivery> AwaitCheckpoint();

  // A sign of life, with the training windows that the run has behind it.
  void Advance(Index samples);
  // What is published together is reported together.
  void Publish(v1::RunReport news);
  // Notes a trial's score, and says whether its weights could be kept.
  bool Contends(double score);
  bool IsBetter(double a, double b) const { return job_.metric().maximize() ? a > b : a < b; }
  bool IsRung(Index epoch) const;

 private:
  const v1::TrainingJob job_;
  std::stop_source stop_;
  std::atomic<bool> yielding_ = false;
  std::atomic<bool> waiting_ = true;
  std::atomic<bool> advanced_ = false;
  std::atomic<bool> ended_ = false;
  std::atomic<Index> samples_;
  Mailbox<CheckpointDelivery> deliveries_;
  Timesheet timesheet_;
  std::optional<double> best_score_;  // For the executing thread.

  std::mutex mutex_;
  v1::WeightsCutoff cutoff_;
  v1::RunReport report_;
};

}  // namespace trawl::worker
