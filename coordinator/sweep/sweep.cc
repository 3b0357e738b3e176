#include "coordinator/sweep/sweep.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "common/base/error.h"
#include "common/base/random.h"
#include "common/net/limits.h"
#include "common/spec/search.h"
#include "coordinator/sweep/checkpoints.h"
#include "coordinator/sweep/points.h"
#include "coordinator/sweep/report_handler.h"

namespace trawl::coordinator {
namespace {

// The first repeat is the run that a sweep without repeats would have. The others' seeds are small
// enough for any program's generator.
Index SeedOf(const v1::Spec& spec, Index repeat) {
  const Random random(static_cast<std::uint64_t>(spec.seed()));
  return repeat == 0 ? spec.seed() : random.Fork("repeats").Below(Index{1} << 31, repeat);
}

// True if the sweep goes on past its `max_duration`, because its final forecast has no trial to
// start from. It waits only for a trial of one epoch, and not if several runs have come to nothing.
bool AwaitsFirstTrial(const SweepRecord& sweep, const Workload& workload) {
  constexpr Index kMostLostRuns = 4;
  const Tally& tally = sweep.tally;
  return sweep.spec.ensemble() > 0 && tally.completed == 0 && Repeats(sweep.spec) == 1 &&
         workload.trial_epochs().front() == 1 &&
         tally.diverged + tally.failed < kMostLostRuns * std::ssize(workload.trial_epochs());
}

}  // namespace

Sweep::Sweep(SweepRecord record, Index position, const SweepContext& context)
    : context_(context),
      record_(std::move(record)),
      position_(position),
      retries_(context, record_),
      progress_(context.counts) {
  Reload();
  if (!ended()) work_ = ChangeAndLoad();
}

std::vector<Lease> Sweep::Leases() const {
  std::vector<Lease> leases;
  for (const Index run : runs().leased()) leases.push_back(runs().at(run).lease());
  return leases;
}

// Forgets every run that is not leased.
void Sweep::Reload() {
  retries_.health().Reset();
  loaded_ = std::make_unique<LoadedSweep>(context_, record_);
}

void Sweep::BeginChange() {
  context_.store.UpdateSweep(record_);
  Reload();
  work_ = ChangeAndLoad();
}

SlicedWork Sweep::ChangeAndLoad() {
  for (SlicedWork work = ChangeTrials(context_, record_, workload(), queued_); !work.done();)
    co_yield work.Advance(context_.page_rows);

  // Leases may have ended meanwhile, and the trials of their runs may have changed since.
  Reload();
  if (ended()) co_return;
  const Index trials = TrialsPerRun(record_.spec);
  const Index page = RunsInPage(record_.spec, context_.page_rows);
  for (RunRange range; context_.store.NextRuns(id(), page, range);) {
    loaded_->LoadPage(range);
    co_yield std::min(page, range.last - range.first + 1) * trials;
  }
  record_.pending.end_unreachable = false;
}

Index Sweep::Advance(Index rows) {
  const bool changes = record_.pending.any();
  const Index done = work_.Advance(rows);
  if (changes) context_.store.UpdateSweep(record_);
  return done;
}

void Sweep::Cancel() {
  record_.pending.cancel = true;
  record_.tally.undrawn = 0;
  BeginChange();
}

void Sweep::Retry() {
  Tally& tally = record_.tally;
  queued_ = {};
  const bool has_trials =
      tally.failed + tally.cancelled > 0 || tally.undrawn < PointsToDraw(record_);
  if (!has_trials && (ended() || record_.excluded_workers.empty())) return;
  if (ended()) record_.paused = false;
  if (!std::exchange(record_.stop_reason, {}).empty()) record_.active_seconds = 0;
  record_.excluded_workers.clear();
  record_.pending.reopen_failed = tally.failed > 0;
  record_.pending.reopen_cancelled = tally.cancelled > 0;
  tally.undrawn = PointsToDraw(record_);
  BeginChange();
}

void Sweep::Extend(const v1::Spec& spec) {
  const auto undrawn_trials = [&] { return record_.tally.undrawn * TrialsPerRun(record_.spec); };
  const Index undrawn_before = undrawn_trials();
  record_.spec = spec;
  context_.store.UpdateSpec(record_);
  record_.tally.undrawn = PointsToDraw(record_);
  queued_ = {.added = undrawn_trials() - undrawn_before};
  if (queued_.added > 0) UndoStop(record_, workload());
  record_.pending.add_trials = record_.pending.end_unreachable = true;
  BeginChange();
}

void Sweep::Pause() {
  record_.paused = true;
  context_.store.UpdateSweep(record_);
}

void Sweep::Resume(bool attended) {
  record_.paused = false;
  record_.attended = attended;
  // The command that attends it brings the only replacement that there will be.
  if (attended) retries_.health().Elapse(kReplacementTime);
  context_.store.UpdateSweep(record_);
}

void Sweep::Elapse(Seconds time) {
  // Between such saves, the time is stored with the next report and costs no commit of its own.
  constexpr double kSaveSeconds = 10;
  retries_.health().Elapse(time);
  if (lease_count() == 0) return;
  const double before =
      std::exchange(record_.active_seconds, record_.active_seconds + time.count());
  const double limit = record_.spec.max_duration_seconds();
  if (limit == 0) return;
  if (record_.active_seconds >= limit && !AwaitsFirstTrial(record_, workload())) {
    record_.stop_reason = Concat("it reached its max_duration of ", FormatDuration(Seconds(limit)));
  } else if (std::floor(before / kSaveSeconds) !=
             std::floor(record_.active_seconds / kSaveSeconds)) {
    context_.store.UpdateSweep(record_);
  }
}

void Sweep::DiscardCheckpoint(Index run) {
  if (!runs().contains(run)) return;
  Run& open = loaded_->runs.at(run);
  loaded_->runs.ChangeCheckpoint(open, [&] { DropCheckpoint(context_.store, open); });
  progress_.ForgetSamples(run);
}

// Returns nothing while some queued run fits.
std::optional<RunQueue::Entry> Sweep::NextOversized(double cpu_bytes, double gpu_bytes) const {
  const auto next = [&](const Room& room) { return runs().queue().Next(room, 1, health()); };
  if (next({.memory_bytes = cpu_bytes}) ||
      next({.memory_bytes = gpu_bytes, .device = Device::kGpu}))
    return std::nullopt;
  return next({});
}

void Sweep::FailOversizedRuns(double cpu_bytes, double gpu_bytes) {
  if (!busy() && NextOversized(cpu_bytes, gpu_bytes)) work_ = FailOversized(cpu_bytes, gpu_bytes);
}

SlicedWork Sweep::FailOversized(double cpu_bytes, double gpu_bytes) {
  while (const std::optional<RunQueue::Entry> entry = NextOversized(cpu_bytes, gpu_bytes)) {
    Run& run = loaded_->runs.at(entry->run);
    const Index trials = std::ssize(run.trials);
    const std::string error = "the run " + DescribeShortfall(entry->needs.cpu_bytes, cpu_bytes);
    loaded_->runs.ChangeQueued(run, [&] { loaded_->trials.FailAll(run, error); });
    context_.store.UpdateSweep(record_);
    co_yield trials;
  }
}

Index Sweep::RunsToStart() const {
  // An open-ended search would ask an autoscaler for a million slots.
  constexpr Index kMostUndrawn = 1000;
  return runs().queue().size() +
         (std::min(record_.tally.undrawn, kMostUndrawn) * Repeats(record_.spec));
}

Index Sweep::Wanted() const {
  if (busy() || record_.stopping() || FirstTrialsFailed(record_, workload())) return 0;
  const Index most = record_.spec.max_parallel();
  return most > 0 ? std::clamp<Index>(most - lease_count(), 0, RunsToStart()) : RunsToStart();
}

std::optional<RunQueue::Entry> Sweep::NextFor(const Room& room) const {
  return busy() ? std::nullopt : runs().queue().Next(room, Wanted(), health());
}

bool Sweep::MayDrawFor(const Room& room) const {
  // No further point is drawn while this many wait for another worker.
  constexpr Index kMostWaiting = 4;
  // Until a point is drawn, it is not known to be faster on the other kind of device.
  Room alone = room;
  alone.rival.reset();
  return !busy() && record_.tally.undrawn > 0 &&
         runs().queue().size() < kMostWaiting * Repeats(record_.spec) &&
         health().Takes(alone, workload().least_needs(), nullptr, 1);
}

bool Sweep::HasSuspectFor(const Room& room) const {
  const std::optional<RunQueue::Entry> entry = NextFor(room);
  return entry && entry->alone;
}

std::optional<v1::TrainingJob> Sweep::Grant(const Room& room, const v1::WorkerProfile& worker,
                                            Instant now) {
  if (!NextFor(room)) loaded_->DrawPoint();
  const std::optional<RunQueue::Entry> entry = NextFor(room);
  if (!entry) return std::nullopt;
  Run& run = loaded_->runs.at(entry->run);
  run.record.lease_number += 1;
  run.record.engine = room.device == Device::kGpu ? run.demand.gpu_engine : run.demand.cpu_engine;
  loaded_->runs.BeginLease(run, worker);
  v1::TrainingJob job = MakeJob(run, worker);
  progress_.BeginLease(run, now);
  return job;
}

v1::TrainingJob Sweep::MakeJob(Run& run, const v1::WorkerProfile& worker) {
  v1::TrainingJob job;
  loaded_->runs.ChangeCheckpoint(run, [&] {
    if (std::optional<v1::Checkpoint> checkpoint = LoadCheckpoint(context_.store, run))
      *job.mutable_checkpoint() = std::move(*checkpoint);
  });
  job.mutable_lease()->set_sweep(id());
  job.mutable_lease()->set_run(run.record.id);
  job.mutable_lease()->set_number(run.record.lease_number);
  job.set_dataset_hash(record_.dataset.hash);
  if (record_.spec.has_fold()) *job.mutable_fold() = record_.spec.fold();
  *job.mutable_point() = context_.store.ReadPoint(run.record.id);
  job.set_seed(SeedOf(record_.spec, run.record.repeat));
  job.set_engine(run.record.engine);
  for (const OpenTrial& trial : run.trials) {
    if (trial.epochs) job.add_trial_epochs(*trial.epochs);
  }
  *job.mutable_metric() = record_.spec.metric();
  *job.mutable_cutoff() = weights().CutoffFor(run.record);
  for (const Index rung : loaded_->stopping_rule->rungs()) job.add_rungs(rung);
  workload().CompleteJob(worker, job);
  return job;
}

bool Sweep::Revive(const v1::LeaseId& lease, const v1::WorkerProfile& worker) {
  if (!runs().AwaitsReturn(lease, worker.id()) || Wanted() == 0) return false;
  loaded_->runs.BeginLease(loaded_->runs.at(lease.run()), worker);
  return true;
}

Sweep::Receipt Sweep::Accept(const v1::RunReport& report, const v1::WorkerProfile& worker,
                             Instant now) {
  Run& run = loaded_->runs.at(report.lease().run());
  Receipt receipt{.new_samples = progress_.Accept(run, report, now)};
  if (report.has_log())
    context_.store.PutLog(run.record, std::string_view(report.log()).substr(0, kMostLogBytes));
  // A bare heartbeat writes nothing, and so waits for no disk.
  if (report.epochs().empty() && !report.has_checkpoint() &&
      report.mishap() == v1::RunReport::MISHAP_UNSPECIFIED) {
    return receipt;
  }
  ReportHandler handler{.context = context_,
                        .sweep = record_,
                        .loaded = *loaded_,
                        .retries = retries_,
                        .run = run,
                        .report = report,
                        .worker = worker,
                        .may_prune = !busy()};
  receipt.lease_over = handler.Apply();
  receipt.lease_over ? Release(run.record.id) : context_.store.UpdateRun(run.record);
  context_.store.UpdateSweep(record_);
  return receipt;
}

void Sweep::Release(Index run) {
  progress_.EndLease(run);
  loaded_->runs.EndLease(loaded_->runs.at(run));
  if (lease_count() == 0 && !ended() && !record_.pending.any() &&
      FirstTrialsFailed(record_, workload())) {
    record_.stop_reason = Concat("its first ", record_.tally.failed, " trials all failed",
                                 record_.last_failure.empty() ? "" : ": ", record_.last_failure);
  }
}

void Sweep::Expire(Index run) {
  loaded_->runs.NoteSilentHolder(runs().at(run));
  Release(run);
}

}  // namespace trawl::coordinator
