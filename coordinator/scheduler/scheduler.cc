#include "coordinator/scheduler/scheduler.h"

#include <google/protobuf/util/message_differencer.h>

#include <algorithm>
#include <optional>
#include <ranges>
#include <utility>

#include "common/base/error.h"
#include "common/spec/spec.h"
#include "coordinator/scheduler/migration.h"

namespace trawl::coordinator {
namespace {

// How long a machine that has left may take to come back, or to be replaced by its like.
constexpr Seconds kReplacementTime(600);

constexpr Index kLongestRequestId = 200;

void CheckData(const v1::Spec& spec, const DatasetRecord& dataset) {
  if (dataset.is_bundle() != IsProgram(spec))
    throw BadInput("a program needs a bundle of files, and a model a data set");
  if (!IsProgram(spec)) ValidateSpecForData(spec, InFold(dataset.shape, FromProto(spec.fold())));
}

// Given a trial's id or its own.
std::string SweepOf(const std::string& id) { return id.substr(0, id.find('-')); }

// Whether it trains another sweep's final forecast or back-test, and so is a part of that one.
bool IsFollowUp(const Sweep& sweep) {
  const v1::Spec& spec = sweep.record().spec;
  return spec.has_fold() && !spec.retrains().empty();
}

}  // namespace

Scheduler::Scheduler(Store& store, const Clock& clock, Seconds lease_time)
    : store_(store),
      clock_(clock),
      lease_time_(lease_time),
      last_tick_(clock.Now()),
      fleet_known_from_(clock.Now()) {
  Reload();
  for (Sweep* sweep : unfinished_) {
    if (IsPaused(*sweep)) ReleaseAll(*sweep);
  }
  Settle();
}

void Scheduler::Reload() {
  counts_ = committed_counts_;
  fleet_.ClearHoldings();
  by_id_.clear();
  sweeps_.clear();

  const Instant now = clock_.Now();
  for (SweepRecord& record : store_.ReadSweeps()) {
    Sweep& sweep = Add(std::move(record));
    for (const Sweep::Lease& lease : sweep.Leases()) {
      Worker& worker = fleet_.Touch(lease.worker_id, now);
      Hold(worker, sweep, lease, now);
      if (!worker.connected && !IsPaused(sweep)) fleet_known_from_ = now + lease_time_;
    }
  }
  ListUnfinished();
  ListRunning();
}

Sweep& Scheduler::Add(SweepRecord record) {
  Sweep& sweep = sweeps_.emplace_back(std::move(record), store_, counts_);
  by_id_.emplace(sweep.id(), &sweep);
  return sweep;
}

Sweep& Scheduler::Find(const std::string& id) const {
  const auto found = by_id_.find(id);
  if (found == by_id_.end()) throw BadInput("sweep ", id, " has been deleted");
  return *found->second;
}

void Scheduler::ListUnfinished() {
  unfinished_.clear();
  for (Sweep& sweep : sweeps_) {
    if (!sweep.ended()) unfinished_.push_back(&sweep);
  }
}

void Scheduler::ListRunning() {
  running_.clear();
  Index wanted = 0;
  for (Sweep* sweep : unfinished_) {
    if (IsPaused(*sweep)) continue;
    running_.push_back(sweep);
    wanted += sweep->Wanted();
  }
  if (wanted > std::exchange(wanted_, wanted)) has_openings_ = true;
}

void Scheduler::Tick() {
  const Instant now = clock_.Now();
  std::vector<std::string> silent;
  for (const auto& [id, worker] : fleet_.workers()) {
    if (now - worker.last_heard >= lease_time_) silent.push_back(id);
  }
  for (const std::string& id : silent) {
    counts_.leases_expired += std::ssize(fleet_.At(id).holdings);
    ReleaseAll(fleet_.At(id));
    timings_.Excuse(id);
    fleet_.Remove(id);
  }
  const Seconds elapsed = now - std::exchange(last_tick_, now);
  for (Sweep* sweep : running_) sweep->Elapse(elapsed);
  fleet_.Survey();
  Settle();
  shares_.Rebalance(running_, fleet_, now);
  MoveStragglers(fleet_, Shares::kTimeSlice, now);
  has_openings_ = true;
}

// Draws the conclusions that any change may have. It visits sweeps, never their trials.
void Scheduler::Settle() {
  const double cpu_bytes = fleet_.LargestMemoryBytes(Device::kCpu);
  const double gpu_bytes = fleet_.LargestMemoryBytes(Device::kGpu);
  if (cpu_bytes + gpu_bytes < std::exchange(largest_memories_, cpu_bytes + gpu_bytes)) {
    fleet_known_from_ = clock_.Now() + kReplacementTime;
  }
  // Every GPU comes with a CPU worker, so with none of those the fleet is still gathering.
  const bool fleet_known = cpu_bytes > 0 && clock_.Now() >= fleet_known_from_;
  for (Sweep* sweep : unfinished_) {
    if (fleet_known && !IsPaused(*sweep)) sweep->FailOversizedRuns(cpu_bytes, gpu_bytes);
    if (sweep->stopping()) {
      ReleaseAll(*sweep);
      sweep->Cancel();
    }
    if (sweep->ended()) NoteEnding(*sweep);
  }
  std::erase_if(unfinished_, [](const Sweep* sweep) { return sweep->ended(); });
  ListRunning();
}

v1::SubmitSweepResponse Scheduler::Submit(const v1::SubmitSweepRequest& request,
                                          const std::string& new_id, const std::string& owner) {
  const std::string& request_id = request.request_id();
  if (std::ssize(request_id) > kLongestRequestId) {
    throw BadInput("a request id may have at most ", kLongestRequestId, " bytes");
  }
  std::optional<Submission> submission = store_.FindSubmission(request_id);
  if (!submission) {
    submission = Admit(request, new_id, owner);
    if (!request_id.empty()) store_.AddSubmission(request_id, *submission);
    Settle();
  }
  v1::SubmitSweepResponse response;
  *response.mutable_sweep() = Describe(submission->sweep);
  response.set_resumed(submission->resumed);
  return response;
}

Submission Scheduler::Admit(const v1::SubmitSweepRequest& request, const std::string& new_id,
                            const std::string& owner) {
  ValidateSpec(request.spec());
  std::optional<DatasetRecord> dataset = store_.FindDataset(request.dataset_hash());
  if (!dataset) {
    throw BadInput("there is no data set ", Quoted(request.dataset_hash()), "; upload it first");
  }
  CheckData(request.spec(), *dataset);

  if (Sweep* const sweep = request.resume() ? FindResumable(request) : nullptr) {
    sweep->Resume(request.attended());
    return {.sweep = sweep->id(), .resumed = true};
  }
  SweepRecord record{.id = new_id,
                     .spec = request.spec(),
                     .dataset = std::move(*dataset),
                     .created_unix_seconds = clock_.UnixSeconds(),
                     .owner = owner,
                     .attended = request.attended()};
  store_.AddSweep(record);
  Sweep& sweep = Add(std::move(record));
  sweep.Populate();
  unfinished_.push_back(&sweep);
  return {.sweep = new_id};
}

Sweep* Scheduler::FindResumable(const v1::SubmitSweepRequest& request) const {
  for (Sweep* sweep : std::views::reverse(unfinished_)) {
    const SweepRecord& record = sweep->record();
    if (record.dataset.hash == request.dataset_hash() &&
        google::protobuf::util::MessageDifferencer::Equals(record.spec, request.spec())) {
      return sweep;
    }
  }
  return nullptr;
}

std::string Scheduler::Resolve(const std::string& id_or_name, Purpose purpose) const {
  if (by_id_.contains(id_or_name)) return id_or_name;
  if (id_or_name.empty() && purpose == Purpose::kChange) {
    throw BadInput("give the id or the name of the sweep to change; 'trawl list' shows them");
  }

  std::vector<const Sweep*> matches;
  for (const Sweep& sweep : sweeps_) {
    const v1::Spec& spec = sweep.record().spec;
    const bool may_be_latest =
        spec.retrains().empty() && (spec.refits().empty() || purpose == Purpose::kUseModel ||
                                    !by_id_.contains(SweepOf(spec.refits())));
    if (id_or_name.empty() ? may_be_latest : spec.name() == id_or_name) matches.push_back(&sweep);
  }
  if (matches.empty()) {
    if (id_or_name.empty()) throw BadInput("there are no sweeps yet; start one with 'trawl run'");
    throw BadInput("no sweep has the id or name ", Quoted(id_or_name), "; 'trawl list' shows them");
  }
  if (matches.size() > 1 && purpose == Purpose::kChange) {
    throw BadInput(matches.size(), " sweeps are named ", Quoted(id_or_name),
                   "; give an id instead (the latest is ", matches.back()->id(), ")");
  }
  return matches.back()->id();
}

bool Scheduler::IsTrialId(const std::string& text) const {
  const std::size_t dash = text.find('-');
  const auto is_named = [&](const Sweep& sweep) { return sweep.record().spec.name() == text; };
  return dash != std::string::npos && by_id_.contains(text.substr(0, dash)) &&
         std::ranges::none_of(sweeps_, is_named);
}

v1::Sweep Scheduler::Describe(const std::string& id) const {
  const Sweep& sweep = Find(id);
  v1::Sweep description = sweep.Describe(fleet_.pools(), clock_.Now());
  description.set_state(StateOf(sweep));
  const auto may_run_it = [&](const auto& item) {
    return item.second.connected && sweep.MayRunOn(item.second.profile);
  };
  description.set_workers(IsProgram(sweep.record().spec)
                              ? std::ranges::count_if(fleet_.workers(), may_run_it)
                              : fleet_.connected_count());
  return description;
}

v1::ListSweepsResponse Scheduler::ListSweeps() const {
  v1::ListSweepsResponse response;
  for (const Sweep& sweep : sweeps_) {
    if (!sweep.ended() || !IsFollowUp(sweep)) *response.add_sweeps() = Describe(sweep.id());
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

void Scheduler::Cancel(const std::string& id) {
  Sweep& sweep = Find(id);
  if (sweep.ended()) return;
  ReleaseAll(sweep);
  sweep.Cancel();
  Settle();
}

void Scheduler::Pause(const std::string& id) {
  Sweep& sweep = Find(id);
  if (sweep.ended()) return;
  sweep.SetPaused(true);
  Settle();
}

void Scheduler::Resume(const std::string& id) {
  Sweep& sweep = Find(id);
  if (sweep.ended()) return;
  sweep.Resume(sweep.record().attended && attendants_.contains(id));
  Settle();
}

Index Scheduler::Retry(const std::string& id) {
  const Index trials = Find(id).Retry();
  ListUnfinished();
  Settle();
  return trials;
}

Index Scheduler::Extend(const std::string& id, const v1::ExtendSweepRequest& request) {
  Sweep& sweep = Find(id);
  const SweepRecord& record = sweep.record();
  const v1::Spec& spec = request.spec();
  ValidateSpec(spec);
  if (request.dataset_hash() != record.dataset.hash) {
    throw BadInput(
        "this spec's ", IsProgram(spec) ? "files are" : "data, split or horizon is",
        " not the sweep's, so their results could not be ranked together; run it as a new sweep",
        record.dataset.shape.task == Task::kForecast && record.dataset.shape.sequences.train > 1
            ? ", or if its groups shared one scale, add 'pooled: true' under 'data'"
            : "");
  }
  CheckData(spec, record.dataset);
  sweep.CheckExtension(spec);

  // A job names its trials, so those under way start again from their checkpoints.
  if (TrialEpochs(spec) != TrialEpochs(record.spec)) ReleaseAll(sweep);
  const Index trials = sweep.Extend(spec);
  sweep.Resume(request.attended());
  ListUnfinished();
  Settle();
  return trials;
}

void Scheduler::Delete(const std::string& id) {
  Sweep& sweep = Find(id);
  if (!sweep.ended() && !IsPaused(sweep)) {
    throw BadInput("sweep ", id, " is running; pause or cancel it first");
  }
  const auto goes = [id](const Sweep& other) {
    return other.id() == id || (IsFollowUp(other) && SweepOf(other.record().spec.retrains()) == id);
  };
  for (Sweep& other : sweeps_) {
    if (!goes(other)) continue;
    ReleaseAll(other);
    store_.DeleteSweep(other.id());
    by_id_.erase(other.id());
  }
  sweeps_.remove_if(goes);
  ListUnfinished();
  Settle();
}

bool Scheduler::HasEnded(const std::string& id) const {
  return !by_id_.contains(id) || Find(id).ended();
}

void Scheduler::Attend(const std::string& id) {
  attendants_[id] += 1;
  Settle();
}

void Scheduler::Leave(const std::string& id) {
  if (--attendants_.at(id) == 0) attendants_.erase(id);
  Settle();
}

v1::SweepState Scheduler::StateOf(const Sweep& sweep) const {
  return IsPaused(sweep) ? v1::SWEEP_STATE_PAUSED : sweep.State();
}

bool Scheduler::IsPaused(const Sweep& sweep) const {
  const SweepRecord& record = sweep.record();
  return !sweep.ended() && (record.paused || (record.attended && !attendants_.contains(record.id)));
}

}  // namespace trawl::coordinator
