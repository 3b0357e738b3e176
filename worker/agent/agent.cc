#include "worker/agent/agent.h"

#include <spdlog/spdlog.h>

#include <algorithm>
#include <optional>
#include <set>
#include <thread>
#include <utility>

#include "common/base/error.h"
#include "worker/agent/backoff.h"
#include "worker/agent/downloader.h"
#include "worker/agent/lease_table.h"
#include "worker/agent/meter.h"
#include "worker/agent/run_statuses.h"
#include "worker/agent/supervisor.h"
#include "worker/agent/uploader.h"
#include "worker/agent/watchdog.h"
#include "worker/runner/blocking_queue.h"

namespace trawl::worker {
namespace {

// The timeout doubles each time that it passes, since a large answer may be crossing a slow link.
constexpr Seconds kSyncTimeout{10};
constexpr Seconds kLongestSyncTimeout{80};
// A worker that is leaving sends heartbeats this often. Most are gone before the first.
constexpr Seconds kDrainInterval{0.1};
// A leaving worker waits this long for an answer that is unlikely to come or would save no work.
constexpr Seconds kBriefTimeout{1};
// A request gets longer by its size at this speed, so that a backlog can cross a slow link.
constexpr double kSlowestBytesPerSecond = 20e3;
// Keeps a long poll that returns at once from spinning.
constexpr Seconds kShortestPoll{0.05};

// One thread owns the leases and the supervisor, and makes the heartbeats. Whatever could keep it
// waiting for long happens on another, which posts an event.
class Agent {
 public:
  Agent(CoordinatorLink& coordinator, const AgentOptions& options, std::stop_token stop)
      : coordinator_(coordinator),
        options_(options),
        stop_(std::move(stop)),
        jitter_(Random(0).Fork(options.profile.id())),
        backoff_(jitter_.Fork("sync")),
        leases_(options.profile),
        meter_(options.profile.slots(), options.cores, Clock::now()),
        watchdog_(options.stall_limit),
        supervisor_(options.training_command,
                    {.on_news = Posting(&Agent::OnNews), .on_end = Posting(&Agent::OnProcessEnd)}),
        downloader_(coordinator, options.cache, jitter_, Posting(&Agent::OnDelivery)),
        uploader_(coordinator, jitter_, Posting(&Agent::OnUploadEnd)),
        poller_(std::bind_front(&Agent::PollForWork, this)) {}

  Departure Serve() {
    while (!stop_.stop_requested() && !gpu_faulted_) {
      if (Clock::now() >= NextSync()) {
        Sync();
        PostStatus(/*connected=*/!retry_at_);
      } else if (const auto event = events_.Take(stop_, NextSync())) {
        (*event)();
      }
    }
    return stop_.stop_requested() ? Departure::kAsked : Departure::kGpuFault;
  }

  void Leave() {
    leaving_ = true;
    saved_at_ = Clock::now();
    poller_.request_stop();
    Drain();
    downloader_.Stop();
    uploader_.Stop();
    supervisor_.Reap();
    DispatchAll();

    const Clock::time_point deadline = After(saved_at_, options_.drain_limit);
    v1::SyncRequest request = NextRequest();
    while (leases_.HasBacklog() && SyncWhileLeaving(request, deadline)) request = NextRequest();
    request.set_leaving(true);
    SyncWhileLeaving(request, deadline);
  }

 private:
  using Event = std::function<void()>;

  // Returns a function that any thread may call, to have the serving thread call `handler`.
  template <typename... Arguments>
  std::function<void(Arguments...)> Posting(void (Agent::*handler)(Arguments...)) {
    return [this, handler](Arguments... arguments) {
      events_.Post([this, handler, ... held = std::move(arguments)]() mutable {
        (this->*handler)(std::move(held)...);
      });
    };
  }

  Clock::time_point NextSync() const {
    if (retry_at_) return *retry_at_;
    return work_waiting_ ? last_answer_ : After(last_answer_, leases_.SyncInterval());
  }

  v1::SyncRequest NextRequest() {
    v1::SyncRequest request = leases_.NextRequest();
    statuses_.Fill(request, uploader_.progress(), downloader_.progressed_at(), Clock::now());
    // A long drain must not be granted runs that other workers could start.
    if (leaving_) request.mutable_worker()->set_slots(1);
    return request;
  }

  void Sync() {
    v1::SyncRequest request = NextRequest();
    *request.mutable_figures() = Measure();
    work_waiting_ = false;
    const std::optional<v1::SyncResponse> response = Exchange(request);
    // Events come before the answer, so that a crash in the meantime is not blamed on new runs.
    DispatchAll();
    EndStalledRuns();
    if (!response || gpu_faulted_) return;

    Command(leases_.Apply(request, *response));
    upload_failed_ = false;
    StartUpload();
    if (leases_.HasRoom() && !std::exchange(polling_, true)) polls_.Post({});
  }

  v1::WorkerFigures Measure() {
    const Clock::time_point now = Clock::now();
    if (meter_.WantsSample(now)) {
      const std::optional<int> process = supervisor_.ProcessId();
      meter_.Sample(process ? ReadProcessUsage(*process) : std::nullopt, now);
      if (options_.read_gpu) meter_.Sample(options_.read_gpu());
    }
    v1::WorkerFigures figures = meter_.Figures(now);
    figures.set_samples(leases_.samples_trained());
    return figures;
  }

  void PostStatus(bool connected) {
    options_.on_status({.profile = leases_.profile(),
                        .figures = Measure(),
                        .busy_slots = leases_.busy_slots(),
                        .connected = connected,
                        .saved_at = saved_at_});
  }

  // Returns nothing if the call failed and is worth trying again.
  std::optional<v1::SyncResponse> Exchange(const v1::SyncRequest& request) {
    const Seconds upload(static_cast<double>(request.ByteSizeLong()) / kSlowestBytesPerSecond);
    const Clock::time_point start = Clock::now();
    try {
      v1::SyncResponse response = coordinator_.Sync(request, sync_timeout_ + upload, stop_);
      sync_timeout_ = kSyncTimeout;
      if (retry_at_ || request.sequence() == 1) spdlog::info("connected to the coordinator");
      last_answer_ = Clock::now();
      retry_at_.reset();
      backoff_.Reset();
      return response;
    } catch (const Error& error) {
      if (error.kind() == Error::Kind::kBadInput) {
        throw Failure("the coordinator refused this worker: ", error.what());
      }
      if (!retry_at_ && !stop_.stop_requested()) {
        spdlog::warn("waiting for the coordinator: {}", error.what());
      }
      if (Clock::now() - start >= sync_timeout_)
        sync_timeout_ = std::min(2 * sync_timeout_, kLongestSyncTimeout);
      retry_at_ = After(Clock::now(), backoff_.Next());
      return std::nullopt;
    }
  }

  // Waits for the runs to checkpoint, and for their uploads and their backlog of epochs, for as
  // long as those make progress, unless the coordinator is gone.
  void Drain() {
    Command(leases_.YieldAll());
    const auto deadline = [&] {
      saved_at_ = std::max({saved_at_, statuses_.packed_at(), uploader_.progress().progressed_at});
      return After(saved_at_, options_.drain_limit * 0.8);
    };
    Clock::time_point heartbeat = After(Clock::now(), kDrainInterval);
    while ((!leases_.Settled() || leases_.HasBacklog()) && Clock::now() < deadline()) {
      StartUpload();
      if (Clock::now() >= heartbeat) {
        const bool answered = SyncWhileLeaving(NextRequest(), deadline());
        const bool is_uploading =
            After(uploader_.progress().progressed_at, options_.drain_limit / 2) > Clock::now();
        if (!answered && !is_uploading) return;
        const bool has_more = answered && leases_.HasBacklog();
        if (has_more) saved_at_ = Clock::now();
        heartbeat = After(Clock::now(), has_more ? Seconds::zero() : kDrainInterval);
        DispatchAll();
        PostStatus(/*connected=*/answered);
      } else if (const auto event = events_.Take({}, std::min(heartbeat, deadline()))) {
        (*event)();
      }
    }
  }

  // Returns false if there is no answer. Granted jobs are not taken, and so go back in the queue.
  bool SyncWhileLeaving(const v1::SyncRequest& request, Clock::time_point deadline) {
    Seconds timeout = deadline - Clock::now();
    if (retry_at_ || request.runs().empty()) timeout = std::min(timeout, kBriefTimeout);
    try {
      v1::SyncResponse response = coordinator_.Sync(request, timeout, {});
      retry_at_.reset();
      upload_failed_ = false;
      response.clear_training_jobs();
      response.clear_timing_jobs();
      leases_.Apply(request, response);
      return true;
    } catch (const Error& error) {
      if (request.leaving() && !request.runs().empty()) {
        spdlog::warn("could not hand back {}: {}", FormatCount(request.runs_size(), "run"),
                     error.what());
      }
      return false;
    }
  }

  void Command(Orders orders) {
    for (const v1::TrainingJob& job : orders.training_jobs()) {
      watchdog_.Watch(job.lease());
      if (job.has_checkpoint() && job.checkpoint().data().empty()) {
        downloader_.FetchCheckpoint(job);
      }
    }
    if (orders.ByteSizeLong() > 0) supervisor_.Send({.message = std::move(orders)});
  }

  void StartUpload() {
    if (leases_.UploadIsObsolete()) uploader_.Abandon();
    if (upload_failed_) return;
    if (std::optional<Upload> upload = leases_.NextUpload()) uploader_.Send(*std::move(upload));
  }

  // A thread cannot be ended by itself, so the whole process goes.
  void EndStalledRuns() {
    if (!stalled_.empty()) return;
    stalled_ = watchdog_.Stalled(Clock::now());
    for (const LeaseKey& lease : stalled_) {
      spdlog::error("run {} has stalled; ending the training process", lease.run);
    }
    if (!stalled_.empty()) supervisor_.Kill();
  }

  void DispatchAll() {
    for (const Event& event : events_.TakeAll()) event();
  }

  void OnNews(WithFile<News> received) {
    News& news = received.message;
    supervisor_.MarkHandled(news);
    statuses_.Record(news, Clock::now());
    if (news.has_wanted_dataset()) downloader_.FetchDataset(news.wanted_dataset());
    watchdog_.Record(news);
    meter_.Record(news);
    const auto fault =
        std::ranges::find(news.runs(), v1::RunReport::MISHAP_CRASHED, &v1::RunReport::mishap);
    const std::optional<std::string> reason =
        fault == news.runs().end() ? std::nullopt : std::optional(fault->error());
    leases_.Record(std::move(news), received.file);
    if (reason && !std::exchange(gpu_faulted_, true)) {
      spdlog::error("{}", Printable(*reason));
      // A fault shows in whichever run next calls the card, so all are suspects.
      leases_.RecordCrash(*reason);
    }
  }

  void OnProcessEnd() {
    const std::string reason = supervisor_.Reap();
    watchdog_.Clear();
    // A machine that shuts down may kill the process itself, which is no run's fault.
    if (!stalled_.empty() || leaving_ || stop_.stop_requested()) {
      leases_.RecordKill(
          std::exchange(stalled_, {}),
          Concat("the run made no step for ", FormatDuration(watchdog_.limit()),
                 "; if a step can take that long, raise the worker's --stall-seconds"));
      return;
    }
    spdlog::error("{}", reason);
    leases_.RecordCrash(reason);
  }

  void OnDelivery(WithFile<Orders> delivery) {
    if (!leaving_) supervisor_.Send(std::move(delivery));
  }

  void OnUploadEnd(Upload upload, bool stored) {
    leases_.RecordUpload(std::move(upload), stored);
    upload_failed_ = !stored;
    StartUpload();
  }

  void PollForWork(const std::stop_token& ending) {
    while (polls_.Take(ending)) {
      const Clock::time_point start = Clock::now();
      try {
        coordinator_.AwaitWork(options_.profile.id(), ending);
      } catch (const Error& error) {
        // The coordinator may be restarting, which calls for a Sync just as work does.
        spdlog::debug("the wait for work ended: {}", error.what());
      }
      events_.Post([this] {
        polling_ = false;
        work_waiting_ = true;
      });
      SleepUntil(After(start, kShortestPoll), ending);
    }
  }

  // Every thread uses the members of this group.
  CoordinatorLink& coordinator_;
  const AgentOptions& options_;
  const std::stop_token stop_;
  const Random jitter_;
  BlockingQueue<Event> events_;
  BlockingQueue<std::monostate> polls_;

  // Only the serving thread uses the members from here on.
  Backoff backoff_;
  LeaseTable leases_;
  Meter meter_;
  Watchdog watchdog_;
  RunStatuses statuses_;
  std::set<LeaseKey> stalled_;  // The runs for which the training process is being killed.
  Seconds sync_timeout_ = kSyncTimeout;
  Clock::time_point last_answer_;
  Clock::time_point saved_at_;                 // When leaving last saved some work.
  std::optional<Clock::time_point> retry_at_;  // Present while the coordinator does not answer.
  bool polling_ = false;
  bool work_waiting_ = false;
  bool upload_failed_ = false;  // No other is tried until a heartbeat has been answered.
  bool gpu_faulted_ = false;
  bool leaving_ = false;
  Supervisor supervisor_;
  Downloader downloader_;
  Uploader uploader_;
  std::jthread poller_;
};

}  // namespace

Departure RunAgent(CoordinatorLink& coordinator, const AgentOptions& options,
                   const std::stop_token& stop) {
  Agent agent(coordinator, options, stop);
  Departure departure{};
  try {
    departure = agent.Serve();
  } catch (const Error&) {
    agent.Leave();
    throw;
  }
  agent.Leave();
  return departure;
}

}  // namespace trawl::worker
