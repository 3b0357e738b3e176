#pragma once

#include <atomic>
#include <functional>
#include <mutex>
#include <optional>
#include <stop_token>
#include <string>
#include <string_view>

#include "worker/programs/launcher.h"
#include "worker/runner/blocking_queue.h"
#include "worker/runner/engine_factory.h"
#include "worker/runner/loaded_data.h"
#include "worker/runner/protocol.h"
#include "worker/training/activity_timer.h"

namespace trawl::worker {

// What a process gives a run. All but `send_news` is shared among its runs.
struct RunContext {
  LoadedData& data;
  CorePool& pool;
  Launcher& launcher;
  EngineFactory make_engine;
  // How long a run trains between checkpoints.
  Seconds checkpoint_interval;
  // Sends the run's news at once, and waits if the agent is behind. It is called when the run has
  // passed a trial or a rung, or has many epochs to report.
  std::function<void()> send_news;
};

// One TrainingJob. One thread executes it, while any other may steer it and take its report.
class Run {
 public:
  virtual ~Run() = default;
  Run(const Run&) = delete;
  Run& operator=(const Run&) = delete;

  const v1::LeaseId& lease() const { return job_.lease(); }

  // Works from its checkpoint until the last trial, an error or a verdict to stop or yield. An
  // error goes into the report, and is not thrown.
  void Execute(const RunContext& context);
  // Ends it as one that has yielded. Call it in place of Execute.
  void HandBack() { End({.reason = v1::RunReport::MISHAP_YIELDED}); }

  void Obey(const v1::SyncResponse::Verdict& verdict);
  void Receive(CheckpointDelivery delivery, std::shared_ptr<const TemporaryFile> file = nullptr) {
    deliveries_.Post({.message = std::move(delivery), .file = std::move(file)});
  }

  // Returns the epochs that have ended since the last call, and the newest checkpoint and log since
  // then. If `file` is given, it is set to the report's file, as in WithFile.
  v1::RunReport TakeReport(std::shared_ptr<const TemporaryFile>* file = nullptr);
  // Whether it has shown life since the last call, or has yet to get its core or its data.
  bool TakeSignOfLife() { return advanced_.exchange(false) || waiting_; }
  bool ended() const { return ended_; }
  ActivityTimer& timer() { return timer_; }

 protected:
  struct Ending {
    EndReason reason = v1::RunReport::MISHAP_UNSPECIFIED;
    std::string error;
  };

  explicit Run(v1::TrainingJob job);

  // What it throws fails the run.
  virtual Ending Work(const RunContext& context) = 0;

  const v1::TrainingJob& job() const { return job_; }
  std::stop_token stop() const { return stop_.get_token(); }
  bool stopped() const { return stop_.stop_requested(); }
  bool yielding() const { return yielding_; }
  // Returns the ending of a run that has been asked to stop or to yield.
  Ending Halted() const;

  // A restorer calls `on_progress` as it works through many bytes, to give back their memory.
  using Restorer =
      std::function<void(std::string_view bytes, const std::function<void()>& on_progress)>;
  // Calls `restore` with the bytes of the job's checkpoint, if it has one. If they are damaged, or
  // `restore` refuses them, it logs that the run starts afresh. It throws if the fault is this
  // worker's and the run is a program's, so that another worker can resume it.
  void Resume(const std::optional<WithFile<CheckpointDelivery>>& delivery, const Restorer& restore);
  // Returns nothing if the job has no checkpoint, or if asked to stop.
  std::optional<WithFile<CheckpointDelivery>> AwaitCheckpoint();

  // Tells the watchdog that the run is alive.
  void ShowLife();
  // Shows both life and progress. `samples` counts the training windows that the run has visited.
  void Advance(Index samples);
  // What is published together is reported together. `file` is as in WithFile.
  void Publish(v1::RunReport news, std::shared_ptr<const TemporaryFile> file = nullptr);
  // Notes a trial's score, and says whether its weights could be kept.
  bool Contends(double score);
  bool IsRung(Index epoch) const;

 private:
  void End(const Ending& ending);
  v1::Activity ReportedActivity() const;

  const v1::TrainingJob job_;
  std::stop_source stop_;
  std::atomic<bool> yielding_ = false;
  std::atomic<bool> waiting_ = true;
  std::atomic<bool> advanced_ = false;
  std::atomic<bool> progressed_ = false;
  std::atomic<bool> ended_ = false;
  std::atomic<Index> samples_;
  BlockingQueue<WithFile<CheckpointDelivery>> deliveries_;
  ActivityTimer timer_;
  std::optional<double> best_score_;  // Only the executing thread uses it.

  std::mutex mutex_;
  v1::WeightsCutoff cutoff_;
  v1::RunReport report_;
  std::shared_ptr<const TemporaryFile> report_file_;
  Clock::time_point progressed_at_ = Clock::now();
};

// Makes a run that trains a built-in model with a TrainingLoop.
std::unique_ptr<Run> MakeModelRun(v1::TrainingJob job);
// Makes a run of a user's program in a fresh folder. Each report of the metric is an epoch.
std::unique_ptr<Run> MakeProgramRun(v1::TrainingJob job);

}  // namespace trawl::worker
