#include "coordinator/scheduler/sweep.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "common/base/random.h"
#include "common/spec/spec.h"
#include "coordinator/scheduler/checkpoints.h"

namespace trawl::coordinator {
namespace {

// The first repeat is the run that a sweep without repeats would have. The others' seeds are small
// enough for any program's generator.
Index SeedOf(const v1::Spec& spec, Index repeat) {
  const Random random(static_cast<std::uint64_t>(spec.seed()));
  return repeat == 0 ? spec.seed() : random.Fork("repeats").Below(Index{1} << 31, repeat);
}

}  // namespace

// A crash takes down every run of a worker. Rerunning each alone shows which one is guilty.
RunQueue::Entry Sweep::Run::entry() const {
  return {
      .run = record.id, .priority = priority, .needs = demand.needs, .alone = record.crashes > 0};
}

Sweep::Lease Sweep::Run::lease() const {
  return {.run = record.id,
          .worker_id = record.worker_id,
          .needs = demand.needs,
          .alone = entry().alone};
}

Sweep::Sweep(SweepRecord record, Store& store, Counts& counts)
    : record_(std::move(record)),
      store_(store),
      counts_(counts),
      podium_(record_.spec.keep()),
      hyperband_(record_.spec) {
  Load();
}

void Sweep::Load() {
  runs_.clear();
  queue_ = {};
  engine_ = ChooseEngine(record_.spec);
  trial_epochs_ = TrialEpochs(record_.spec);
  least_ = LeastDemand(record_.spec);
  podium_ = Podium(record_.spec.keep());
  hyperband_ = Hyperband(record_.spec);
  search_.reset();
  unsaved_work_ = 0;
  if (ended()) return;
  store_.ReadOpenRuns(id(),
                      [&](OpenRun run, const v1::Point& point) { Adopt(std::move(run), point); });
  for (const Standing& standing : store_.ReadPodium(id())) podium_.Add(standing);
  LoadRungs();
  LoadSearch();
}

void Sweep::LoadRungs() {
  for (const Index rung : hyperband_.rungs()) {
    const std::map<Index, Metrics> epochs = store_.ReadEpoch(id(), rung);
    if (epochs.empty()) return;
    for (const auto& [run, metrics] : epochs) {
      const Hyperband::Mark mark{.epoch = rung, .score = ScoreOf(metrics)};
      hyperband_.Record(mark);
      if (const auto open = runs_.find(run); open != runs_.end()) open->second.mark = mark;
    }
  }
}

Sweep::Run& Sweep::Adopt(OpenRun open, const v1::Point& point) {
  const Index run_id = open.record.id;
  const Demand demand = DemandOf(point);
  const double work = demand.Work(open.trials.back().epochs);
  // The longest go first, so that the sweep does not end on a straggler. But hyperband can stop a
  // run only if better ones came before it, which a grid's own order may never bring about.
  const auto seed = static_cast<std::uint64_t>(record_.spec.seed());
  const double priority = hyperband_.rungs().empty()
                              ? work
                              : Random(seed).Fork("queue").Uniform(open.trials.front().number);
  Run& run = runs_[run_id] = Run{std::move(open), demand, work, priority};
  unsaved_work_ += run.unsaved_work();
  if (run.record.leased()) {
    run.inherited = true;
    samples_by_lease_.emplace(run_id, std::nullopt);
  } else {
    queue_.Push(run.entry());
  }
  return run;
}

std::vector<Sweep::Lease> Sweep::Leases() const {
  std::vector<Lease> leases;
  leases.reserve(samples_by_lease_.size());
  for (const auto& [run, samples] : samples_by_lease_) leases.push_back(runs_.at(run).lease());
  return leases;
}

Index Sweep::Wanted() const {
  if (stopping() || FirstTrialsFailed()) return 0;
  // An open-ended search would ask an autoscaler for a million slots.
  constexpr Index kMostUndrawn = 1000;
  const Index runs =
      queue_.size() + (std::min(record_.tally.undrawn, kMostUndrawn) * Repeats(record_.spec));
  const Index most = record_.spec.max_parallel();
  return most > 0 ? std::clamp<Index>(most - lease_count(), 0, runs) : runs;
}

void Sweep::Elapse(Seconds time) {
  // Otherwise the time is stored with the next report, and costs no commit of its own.
  constexpr double kSaveSeconds = 10;
  if (lease_count() == 0) return;
  const double before =
      std::exchange(record_.active_seconds, record_.active_seconds + time.count());
  const double limit = record_.spec.max_duration_seconds();
  if (limit == 0) return;
  if (record_.active_seconds >= limit) {
    record_.stop_reason = Concat("it reached its max_duration of ", FormatDuration(Seconds(limit)));
  } else if (std::floor(before / kSaveSeconds) !=
             std::floor(record_.active_seconds / kSaveSeconds)) {
    store_.UpdateSweep(record_);
  }
}

void Sweep::SetPaused(bool paused) {
  record_.paused = paused;
  store_.UpdateSweep(record_);
}

void Sweep::Resume(bool attended) {
  record_.paused = false;
  record_.attended = attended;
  store_.UpdateSweep(record_);
}

void Sweep::Cancel() {
  runs_.clear();
  queue_ = {};
  unsaved_work_ = 0;
  counts_.trials_cancelled += record_.tally.open();
  record_.tally.cancelled += record_.tally.open();
  record_.tally.undrawn = 0;
  store_.CancelOpenTrials(id());
  store_.UpdateSweep(record_);
}

Index Sweep::Retry() {
  const bool had_ended = ended();
  const Index trials = Reopen(v1::TRIAL_STATE_FAILED) + Reopen(v1::TRIAL_STATE_CANCELLED);
  if (trials == 0 && record_.tally.undrawn == PointsToDraw()) return 0;
  if (had_ended) record_.paused = false;
  if (!std::exchange(record_.stop_reason, {}).empty()) record_.active_seconds = 0;
  record_.tally.undrawn = PointsToDraw();
  store_.UpdateSweep(record_);
  Load();
  return trials;
}

// For the failed or the cancelled. Load must follow.
Index Sweep::Reopen(v1::TrialState state) {
  const Index trials = store_.ReopenTrials(id(), state);
  (state == v1::TRIAL_STATE_FAILED ? record_.tally.failed : record_.tally.cancelled) -= trials;
  counts_.trials_retried += trials;
  return trials;
}

void Sweep::DiscardCheckpoint(Index run) {
  const auto found = runs_.find(run);
  if (found == runs_.end()) return;
  ChangeCheckpoint(found->second, [&] { DropCheckpoint(store_, found->second); });
  if (found->second.record.leased()) samples_by_lease_.at(run).reset();
}

bool Sweep::HasSuspectFor(const Room& room) const {
  const std::optional<RunQueue::Entry> entry = NextFor(room);
  return entry && entry->alone;
}

std::optional<Sweep::Grant> Sweep::GrantRun(const Room& room, const v1::WorkerProfile& worker,
                                            Instant now) {
  if (!NextFor(room)) Draw();
  const std::optional<RunQueue::Entry> entry = NextFor(room);
  if (!entry) return std::nullopt;
  queue_.Remove(*entry);

  Run& run = runs_.at(entry->run);
  run.record.lease_number += 1;
  run.record.worker_id = worker.id();
  run.record.worker_name = worker.name();
  const bool on_gpu = room.device == Device::kGpu && !IsProgram(record_.spec);
  run.record.engine = on_gpu ? v1::ENGINE_LIBTORCH : engine_.engine;
  store_.UpdateRun(run.record);

  v1::TrainingJob job;
  ChangeCheckpoint(run, [&] {
    if (std::optional<v1::Checkpoint> checkpoint = LoadCheckpoint(store_, run)) {
      *job.mutable_checkpoint() = std::move(*checkpoint);
    }
  });
  samples_by_lease_[entry->run] = run.saved_samples();
  CountSamples(run, run.saved_samples(), now);

  job.mutable_lease()->set_sweep(id());
  job.mutable_lease()->set_run(entry->run);
  job.mutable_lease()->set_number(run.record.lease_number);
  job.set_dataset_hash(record_.dataset.hash);
  if (record_.spec.has_fold()) *job.mutable_fold() = record_.spec.fold();
  *job.mutable_point() = store_.ReadPoint(entry->run);
  job.set_seed(SeedOf(record_.spec, run.record.repeat));
  job.set_engine(run.record.engine);
  for (const OpenTrial& trial : run.trials) job.add_trial_epochs(trial.epochs);
  *job.mutable_metric() = record_.spec.metric();
  *job.mutable_cutoff() = Cutoff(entry->run);
  job.mutable_rungs()->Assign(hyperband_.rungs().begin(), hyperband_.rungs().end());
  if (IsProgram(record_.spec)) {
    *job.mutable_program() = record_.spec.program();
    job.mutable_program()->set_cores(room.device == Device::kGpu ? 1
                                                                 : run.demand.needs.Slots(worker));
  }
  return Grant{.lease = run.lease(), .job = std::move(job)};
}

void Sweep::FailOversizedRuns(double cpu_bytes, double gpu_bytes) {
  while (!NextFor({.memory_bytes = cpu_bytes}) &&
         !NextFor({.memory_bytes = gpu_bytes, .device = Device::kGpu})) {
    const std::optional<RunQueue::Entry> entry = NextFor({});
    if (!entry) return;
    queue_.Remove(*entry);
    Run& run = runs_.at(entry->run);
    EndAllTrials(run, v1::TRIAL_STATE_FAILED,
                 "the run " + DescribeShortfall(entry->needs.cpu_bytes, cpu_bytes));
    Forget(run);
    store_.UpdateSweep(record_);
  }
}

v1::WeightsCutoff Sweep::Cutoff(Index run) const {
  v1::WeightsCutoff cutoff;
  cutoff.set_wanted(podium_.has_places());
  const std::optional<Standing> rival = podium_.Rival(run);
  if (rival && !AwaitsMean(runs_.at(run)))
    cutoff.set_value(Orient(record_.spec.metric(), rival->score));
  return cutoff;
}

void Sweep::Release(Index run) { EndLease(runs_.at(run)); }

// May destroy `run`.
void Sweep::EndLease(Run& run) {
  samples_by_lease_.erase(run.record.id);
  run.inherited = false;
  run.record.worker_id.clear();
  run.record.worker_name.clear();
  store_.UpdateRun(run.record);
  if (run.trials.empty()) {
    Forget(run);
  } else {
    queue_.Push(run.entry());
  }
  if (lease_count() == 0 && !ended() && FirstTrialsFailed()) {
    record_.stop_reason = Concat("its first ", record_.tally.failed, " trials all failed",
                                 last_failure_.empty() ? "" : ": ", last_failure_);
  }
}

void Sweep::Forget(const Run& run) {
  const Index run_id = run.record.id;
  unsaved_work_ -= run.unsaved_work();
  runs_.erase(run_id);
}

}  // namespace trawl::coordinator
