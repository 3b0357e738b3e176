#include "coordinator/scheduler/scheduler.h"

#include <algorithm>
#include <optional>
#include <ranges>

#include "common/base/error.h"
#include "common/spec/spec.h"
#include "coordinator/scheduler/stragglers.h"
#include "coordinator/scheduler/waiting.h"
#include "coordinator/sweep/description.h"
#include "coordinator/sweep/points.h"

namespace trawl::coordinator {
namespace {

// True if the sweep needs LibTorch and no cores have it. The memory of workers that could never
// train its runs is no reason to fail them.
bool AwaitsLibtorch(const Sweep& sweep, const Fleet& fleet) {
  const Needs& needs = sweep.workload().least_needs();
  const auto has_it = [&](const Worker& worker) {
    return worker.connected && DeviceOf(worker.profile) == Device::kCpu &&
           needs.MayRunOn(worker.profile);
  };
  return needs.libtorch && std::ranges::none_of(fleet.workers() | std::views::values, has_it);
}

}  // namespace

Scheduler::Scheduler(Store& store, const Clock& clock, Seconds lease_time, Index slice_rows)
    : store_(store),
      clock_(clock),
      lease_time_(lease_time),
      slice_rows_(slice_rows),
      last_tick_(clock.Now()),
      fleet_known_from_(clock.Now()),
      sweeps_(context_, clock),
      dispatcher_(fleet_, sweeps_, context_, lease_time) {
  Reload();
  for (Sweep* sweep : sweeps_.unfinished() | std::views::values) {
    if (sweeps_.IsPaused(*sweep)) dispatcher_.ReleaseAll(*sweep);
  }
}

void Scheduler::Reload() {
  counts_ = committed_counts_;
  std::erase_if(events_, [](const Event& event) { return event.kind == Event::Kind::kRunFailed; });
  fleet_.ClearHoldings();
  sweeps_.Clear();
  deletions_.clear();

  const Instant now = clock_.Now();
  Index rows = slice_rows_;
  for (SweepRecord& record : store_.ReadSweeps()) {
    if (record.pending.deletion) {
      BeginDeletion(record);
      continue;
    }
    Sweep& sweep = sweeps_.Add(std::move(record));
    for (const Lease& lease : sweep.Leases()) {
      Worker& worker = fleet_.Touch(lease.worker_id, now);
      worker.Hold(sweep, lease, now);
      if (!worker.connected && !sweeps_.IsPaused(sweep)) fleet_known_from_ = now + lease_time_;
    }
    if (rows > 0 && !sweep.record().pending.any()) rows -= sweep.Advance(rows);
    sweeps_.Update(sweep);
  }
}

Sweep& Scheduler::FindUnchanging(const std::string& id) const {
  Sweep& sweep = sweeps_.At(id);
  if (IsChanging(id)) throw BadInput("another command is changing sweep ", id, "; try again");
  return sweep;
}

void Scheduler::Tick() {
  const Instant now = clock_.Now();
  dispatcher_.ExpireSilentWorkers(now);
  fleet_.Survey();
  const Seconds elapsed = now - std::exchange(last_tick_, now);
  std::vector<Sweep*> sweeps;
  for (Sweep* sweep : sweeps_.unfinished() | std::views::values) {
    if (!sweeps_.IsPaused(*sweep)) sweep->Elapse(elapsed);
    sweeps.push_back(sweep);
  }
  SettleAndAdvance(sweeps);
  sweeps_.shares().Rebalance(fleet_, now);
  MoveStragglers(fleet_, Shares::kTimeSlice, now);
  sweeps_.shares().NoteOpenings();
}

void Scheduler::NoteOutage(Seconds duration) {
  const Instant now = clock_.Now();
  last_tick_ = std::min(last_tick_ + duration, now);
  for (const std::string& id : fleet_.workers() | std::views::keys) {
    Instant& last_heard = fleet_.At(id).last_heard;
    last_heard = std::min(last_heard + duration, now);
  }
}

void Scheduler::Advance() {
  Index rows = slice_rows_;
  while (rows > 0 && !sweeps_.busy().empty()) {
    const auto next = sweeps_.busy().lower_bound(next_to_advance_);
    Sweep& sweep = *(next == sweeps_.busy().end() ? sweeps_.busy().begin() : next)->second;
    next_to_advance_ = sweep.position() + 1;
    rows -= sweep.Advance(rows) + 1;
    Settle(sweep);
  }
  for (rows = slice_rows_; rows > 0 && !deletions_.empty();) {
    SlicedWork& deletion = deletions_.begin()->second;
    rows -= deletion.Advance(rows) + 1;
    if (deletion.done()) deletions_.erase(deletions_.begin());
  }
}

// Draws the conclusions that a change to the sweep or to the fleet may have for it.
void Scheduler::Settle(Sweep& sweep) {
  // Every GPU comes with a CPU worker, so with none of those the fleet is still gathering.
  const double cpu_bytes = fleet_.LargestMemoryBytes(Device::kCpu);
  if (sweep.record().stopping() && !sweep.record().pending.any()) {
    dispatcher_.ReleaseAll(sweep);
    sweep.Cancel();
  } else if (cpu_bytes > 0 && clock_.Now() >= fleet_known_from_ && !sweeps_.IsPaused(sweep) &&
             !AwaitsLibtorch(sweep, fleet_)) {
    sweep.FailOversizedRuns(cpu_bytes, fleet_.LargestMemoryBytes(Device::kGpu));
  }
  sweeps_.Update(sweep);
}

// Settles the sweeps, and does a slice of the backlog if any of them has just joined it.
void Scheduler::SettleAndAdvance(const std::vector<Sweep*>& sweeps) {
  WatchFleet();
  std::optional<Index> newcomer;
  for (Sweep* sweep : sweeps) {
    const bool was_listed = sweeps_.busy().contains(sweep->position());
    Settle(*sweep);
    if (!was_listed && sweep->busy() && !newcomer) newcomer = sweep->position();
  }
  if (!newcomer) return;
  next_to_advance_ = *newcomer;
  Advance();
}

void Scheduler::WatchFleet() {
  const double bytes =
      fleet_.LargestMemoryBytes(Device::kCpu) + fleet_.LargestMemoryBytes(Device::kGpu);
  if (bytes < std::exchange(largest_memories_, bytes))
    fleet_known_from_ = clock_.Now() + kReplacementTime;
}

v1::SubmitSweepResponse Scheduler::Submit(const v1::SubmitSweepRequest& request,
                                          const std::string& new_id, const std::string& owner) {
  constexpr Index kLongestRequestId = 200;
  const std::string& request_id = request.request_id();
  if (std::ssize(request_id) > kLongestRequestId) {
    throw BadInput("a request id may have at most ", kLongestRequestId, " bytes");
  }
  std::optional<Submission> submission = store_.FindSubmission(request_id);
  if (!submission) {
    submission = Admit(request, new_id, owner);
    if (!request_id.empty()) store_.AddSubmission(request_id, *submission);
    SettleAndAdvance({&sweeps_.At(submission->sweep)});
  }
  v1::SubmitSweepResponse response;
  *response.mutable_sweep() = Describe(submission->sweep);
  response.set_resumed(submission->resumed);
  if (request.resume() && !submission->resumed) {
    if (const Sweep* other = sweeps_.FindUnfinished(request, /*same_data=*/false))
      response.set_unfinished_sweep(other->id());
  }
  return response;
}

Submission Scheduler::Admit(const v1::SubmitSweepRequest& request, const std::string& new_id,
                            const std::string& owner) {
  ValidateSpec(request.spec());
  std::optional<DatasetRecord> dataset = store_.FindDataset(request.dataset_hash());
  if (!dataset) {
    throw BadInput("there is no data set ", Quoted(request.dataset_hash()), "; upload it first");
  }
  CheckData(request.spec(), dataset->shape);

  if (Sweep* sweep =
          request.resume() ? sweeps_.FindUnfinished(request, /*same_data=*/true) : nullptr) {
    sweep->Resume(request.attended());
    return {.sweep = sweep->id(), .resumed = true};
  }
  SweepRecord record{.id = new_id,
                     .spec = request.spec(),
                     .dataset = std::move(*dataset),
                     .created_unix_seconds = clock_.UnixSeconds(),
                     .owner = owner,
                     .attended = request.attended(),
                     .pending = {.add_trials = true}};
  record.tally.undrawn = PointsToDraw(record);
  store_.AddSweep(record);
  sweeps_.Add(std::move(record));
  return {.sweep = new_id};
}

v1::Sweep Scheduler::Describe(const std::string& id) const {
  const Sweep& sweep = sweeps_.At(id);
  v1::Sweep description = Summarize(sweep);
  DescribeActiveRuns(sweep, clock_.Now(), description);
  if (description.state() == v1::SWEEP_STATE_RUNNING)
    description.set_waiting(ExplainWait(sweep, fleet_));
  return description;
}

// Describes a sweep without `waiting` and `active_runs`, which cost too much for a list of sweeps.
v1::Sweep Scheduler::Summarize(const Sweep& sweep) const {
  v1::Sweep description = DescribeSweep(sweep, store_, fleet_.pools(), clock_.Now());
  description.set_state(sweeps_.State(sweep));
  const Needs& needs = sweep.workload().least_needs();
  const auto may_run_it = [&](const auto& item) {
    return item.second.connected && needs.MayRunOn(item.second.profile);
  };
  description.set_workers(needs.program || needs.libtorch
                              ? std::ranges::count_if(fleet_.workers(), may_run_it)
                              : fleet_.connected_count());
  return description;
}

v1::ListSweepsResponse Scheduler::ListSweeps() const {
  v1::ListSweepsResponse response;
  for (const Sweep& sweep : sweeps_.all() | std::views::values) {
    if (!sweep.ended() || !IsFollowUp(sweep)) *response.add_sweeps() = Summarize(sweep);
  }
  return response;
}

v1::ListWorkersResponse Scheduler::ListWorkers() const {
  const Instant now = clock_.Now();
  v1::ListWorkersResponse response;
  for (const auto& [id, worker] : fleet_.workers()) {
    if (!worker.connected) continue;
    v1::ListWorkersResponse::Worker& row = *response.add_workers();
    *row.mutable_profile() = worker.profile;
    *row.mutable_figures() = worker.figures;
    row.set_busy_slots(worker.BusySlots());
    if (!worker.holdings.empty()) row.set_samples_per_second(worker.sample_rate.PerSecond(now));
    row.set_seconds_since_heartbeat((now - worker.last_heard).count());
  }
  return response;
}

void Scheduler::Pause(const std::string& id) {
  Sweep& sweep = sweeps_.At(id);
  if (sweep.ended()) return;
  sweep.Pause();
  SettleAndAdvance({&sweep});
}

void Scheduler::Resume(const std::string& id) {
  Sweep& sweep = sweeps_.At(id);
  if (sweep.ended()) return;
  sweep.Resume(sweep.record().attended && sweeps_.IsAttended(id));
  SettleAndAdvance({&sweep});
}

void Scheduler::Cancel(const std::string& id) {
  Sweep& sweep = FindUnchanging(id);
  if (sweep.ended()) return;
  dispatcher_.ReleaseAll(sweep);
  sweep.Cancel();
  SettleAndAdvance({&sweep});
}

void Scheduler::Retry(const std::string& id) {
  Sweep& sweep = FindUnchanging(id);
  sweep.Retry();
  SettleAndAdvance({&sweep});
}

void Scheduler::Extend(const std::string& id, const Extension& extension) {
  Sweep& sweep = FindUnchanging(id);
  if (!extension.AppliesTo(sweep.record()))
    throw BadInput("another command has just extended sweep ", id, "; try again");
  const v1::Spec& spec = extension.request().spec();
  // A job names its trials, so those under way start again from their checkpoints.
  if (TrialEpochs(spec) != TrialEpochs(sweep.record().spec)) dispatcher_.ReleaseAll(sweep);
  sweep.Extend(spec);
  sweep.Resume(extension.request().attended());
  SettleAndAdvance({&sweep});
}

void Scheduler::Delete(const std::string& id) {
  if (const Sweep& sweep = sweeps_.At(id); !sweep.ended() && !sweeps_.IsPaused(sweep)) {
    throw BadInput("sweep ", id, " is running; pause or cancel it first");
  }
  for (Sweep* sweep : sweeps_.WithFollowUps(id)) {
    dispatcher_.ReleaseAll(*sweep);
    SweepRecord record = sweep->record();
    record.pending = {.deletion = true};
    store_.BeginDeletion(record);
    BeginDeletion(record);
    sweeps_.Remove(*sweep);
  }
  Advance();
}

void Scheduler::BeginDeletion(const SweepRecord& record) {
  deletions_[record.id] = DeleteSweep(store_, record.id, RunsInPage(record.spec, slice_rows_));
}

bool Scheduler::HasEnded(const std::string& id) const {
  return sweeps_.Find(id) == nullptr || sweeps_.At(id).ended();
}

// A sweep's follow-ups are deleted with it, so a deletion lasts until all deletions are done.
bool Scheduler::IsChanging(const std::string& id) const {
  return sweeps_.Find(id) != nullptr ? sweeps_.At(id).record().pending.any() : !deletions_.empty();
}

v1::SyncResponse Scheduler::Sync(const v1::SyncRequest& request) {
  std::vector<Sweep*> changed;
  v1::SyncResponse response = dispatcher_.Sync(request, clock_.Now(), changed);
  SettleAndAdvance(changed);
  return response;
}

void Scheduler::DiscardCheckpoint(const std::string& hash) {
  for (const Index run : store_.FindRunsWithCheckpoint(hash)) {
    for (Sweep* sweep : sweeps_.unfinished() | std::views::values) sweep->DiscardCheckpoint(run);
    store_.DropCheckpoint(run);
  }
}

Census Scheduler::TakeCensus() const {
  Census census{.counts = committed_counts_,
                .queue_depth = sweeps_.shares().wanted(),
                .fleet = ListWorkers()};
  for (const auto& [id, worker] : fleet_.workers()) {
    const Index idle = worker.profile.slots() - worker.BusySlots();
    if (worker.connected && idle > 0)
      census.idle_slots.*ReasonForIdleness(worker, sweeps_, dispatcher_) += idle;
  }
  for (const Sweep& sweep : sweeps_.all() | std::views::values)
    census.sweeps_by_state[sweeps_.State(sweep)] += 1;

  for (const std::string& id : SweepsToList(sweeps_, clock_.Now())) {
    const Sweep& sweep = sweeps_.At(id);
    census.sweeps.push_back({.description = Describe(id),
                             .queue_depth = sweeps_.IsPaused(sweep) ? 0 : sweep.Wanted(),
                             .busy_slots = sweep.lease_count()});
  }
  return census;
}

}  // namespace trawl::coordinator
