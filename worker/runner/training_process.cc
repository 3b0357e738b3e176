#include "worker/runner/training_process.h"

#include <fcntl.h>
#include <spdlog/spdlog.h>

#include <map>
#include <memory>
#include <optional>
#include <thread>
#include <utility>
#include <vector>

#include "common/net/limits.h"
#include "worker/runner/explain.h"
#include "worker/runner/message_socket.h"
#include "worker/runner/protocol.h"
#include "worker/runner/run.h"
#include "worker/runner/timing.h"

namespace trawl::worker {
namespace {

// An epoch can take microseconds, so those that end no trial are sent in batches.
constexpr Seconds kNewsInterval{0.1};
// The coordinator grants runs ahead by an estimate, which can be a thousand times too low. So a
// model's run waits only this long for a slot, and is then handed back for any worker to take.
constexpr Seconds kMostWait{0.5};

struct QueuedRun {
  Run* run = nullptr;
  // A program is never granted ahead, and has no deadline.
  std::optional<Clock::time_point> deadline;
};

void AddTime(ActivityTimer& timer, v1::SlotSeconds& totals) {
  const auto [none, loading, training, validating, checkpointing] = timer.TakeSeconds();
  totals.set_loading(totals.loading() + loading);
  totals.set_training(totals.training() + training);
  totals.set_validating(totals.validating() + validating);
  totals.set_checkpointing(totals.checkpointing() + checkpointing);
}

class TrainingProcess {
 public:
  TrainingProcess(Descriptor socket, const Capacity& capacity, Seconds checkpoint_interval,
                  const EngineFactory& make_engine)
      : socket_(std::move(socket)),
        capacity_(capacity),
        data_([this](const std::string& hash) { OrderDataset(hash); }),
        pool_(capacity.cores),
        context_{.data = data_,
                 .pool = pool_,
                 .launcher = launcher_,
                 .make_engine = make_engine,
                 .checkpoint_interval = checkpoint_interval} {
    for (Index slot = 0; slot < capacity.cores; ++slot)
      threads_.emplace_back(std::bind_front(&TrainingProcess::ExecuteRuns, this));
    threads_.emplace_back(std::bind_front(&TrainingProcess::ExecuteTimings, this));
    threads_.emplace_back(std::bind_front(&TrainingProcess::ReportAndEvict, this));
  }

  void Serve() {
    while (true) {
      // Each message is a new object, since a cleared one would keep a data set's memory.
      WithFile<Orders> orders;
      if (!socket_.Receive(orders.message, &orders.file)) break;
      Obey(orders.message, std::move(orders.file));
    }
    v1::SyncResponse::Verdict stop;
    stop.set_stop(true);
    const std::scoped_lock lock(mutex_);
    for (auto& [key, run] : runs_) run->Obey(stop);
  }

 private:
  void Obey(Orders& orders, std::shared_ptr<const TemporaryFile> file) {
    {
      const std::scoped_lock lock(mutex_);
      for (const v1::SyncResponse::Verdict& verdict : orders.verdicts()) {
        const auto run = runs_.find(LeaseKey(verdict.lease()));
        if (run != runs_.end()) run->second->Obey(verdict);
      }
      for (const v1::TrainingJob& job : orders.training_jobs()) {
        const auto [run, is_new] = runs_.try_emplace(
            LeaseKey(job.lease()), job.has_program() ? MakeProgramRun(job) : MakeModelRun(job));
        QueuedRun queued{.run = run->second.get()};
        if (!job.has_program()) queued.deadline = After(Clock::now(), kMostWait);
        if (is_new) queued_runs_.Post(queued);
      }
      if (orders.has_checkpoint()) {
        const auto run = runs_.find(LeaseKey(orders.checkpoint().lease()));
        if (run != runs_.end())
          run->second->Receive(std::move(*orders.mutable_checkpoint()), std::move(file));
      }
    }
    for (const v1::TimingJob& job : orders.timing_jobs()) queued_timings_.Post(job);
    if (orders.has_delivery()) data_.Receive(orders.delivery());
  }

  void OrderDataset(const std::string& hash) {
    News news;
    news.set_wanted_dataset(hash);
    socket_.Send(news);
  }

  // Adds the run's report to `news`, and sends that if it can take no more. It needs the lock.
  void AddReport(Run& run, News& news) {
    if (run.ended()) *news.add_ended() = run.lease();
    if (run.TakeSignOfLife()) *news.add_lively() = run.lease();
    AddTime(run.timer(), *news.mutable_spent());
    v1::RunReport& report = *news.add_runs();
    std::shared_ptr<const TemporaryFile> file;
    report = run.TakeReport(&file);
    // Several of the largest checkpoints would not fit in one message.
    if (file || report.has_checkpoint() || report.ByteSizeLong() > kMostInlineBytes)
      socket_.Send(std::exchange(news, {}), file.get());
  }

  void ReportRun(Run& run) {
    const std::scoped_lock lock(mutex_);
    News news;
    AddReport(run, news);
    if (!news.runs().empty()) socket_.Send(news);
  }

  void ReportAndRemove(Run& run) {
    ReportRun(run);
    const std::scoped_lock lock(mutex_);
    runs_.erase(LeaseKey(run.lease()));
  }

  void ReportRuns() {
    const std::scoped_lock lock(mutex_);
    News news;
    for (auto& [key, run] : runs_) AddReport(*run, news);
    if (!news.runs().empty()) socket_.Send(news);
  }

  void ExecuteRuns(const std::stop_token& ending) {
    RunContext context = context_;
    while (Run* const run = queued_runs_.Take(ending).value_or(QueuedRun()).run) {
      context.send_news = [this, run] { ReportRun(*run); };
      run->Execute(context);
      // The agent relies on this to tell which runs were under way if the process dies.
      ReportAndRemove(*run);
    }
  }

  void HandBackOverdueRuns() {
    const auto is_overdue = [now = Clock::now()](const QueuedRun& queued) {
      return queued.deadline && *queued.deadline <= now;
    };
    while (const std::optional<QueuedRun> overdue = queued_runs_.TakeIf(is_overdue)) {
      overdue->run->HandBack();
      ReportAndRemove(*overdue->run);
    }
  }

  void ExecuteTimings(const std::stop_token& ending) {
    while (const std::optional<v1::TimingJob> job = queued_timings_.Take(ending)) {
      News news;
      v1::TimingReport& report = *news.add_timings();
      try {
        report = TimeJob(*job, capacity_, context_.make_engine);
      } catch (const std::exception& error) {
        spdlog::warn("cannot time a sweep: {}", Explain(error));
        report.set_id(job->id());
      }
      socket_.Send(news);
    }
  }

  void ReportAndEvict(const std::stop_token& ending) {
    while (SleepUntil(After(Clock::now(), kNewsInterval), ending)) {
      HandBackOverdueRuns();
      ReportRuns();
      data_.EvictIdle(Clock::now());
      launcher_.EvictIdle(Clock::now());
    }
  }

  MessageSocket socket_;
  const Capacity capacity_;
  LoadedData data_;
  CorePool pool_;
  Launcher launcher_;
  const RunContext context_;

  std::mutex mutex_;  // Held while the runs' news is sent too, which keeps their epochs in order.
  // Only the thread that took a run from the queue removes it.
  std::map<LeaseKey, std::unique_ptr<Run>> runs_;
  BlockingQueue<QueuedRun> queued_runs_;
  BlockingQueue<v1::TimingJob> queued_timings_;
  std::vector<std::jthread> threads_;
};

}  // namespace

void ServeAgent(Descriptor socket, const Capacity& capacity, Seconds checkpoint_interval,
                const EngineFactory& make_engine) {
  fcntl(socket.get(), F_SETFD, FD_CLOEXEC);  // Users' programs must not inherit it.
  TrainingProcess(std::move(socket), capacity, checkpoint_interval, make_engine).Serve();
}

}  // namespace trawl::worker
