#include "coordinator/sweep/description.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <ranges>
#include <utility>

#include "common/base/error.h"
#include "common/spec/search.h"
#include "coordinator/sweep/points.h"

namespace trawl::coordinator {
namespace {

void DescribeBaselines(const DatasetRecord& dataset, v1::Sweep& description) {
  if (!dataset.shape || dataset.baselines.empty()) return;
  const Baseline& best = dataset.baselines[BestBaseline(dataset.shape->task, dataset.baselines)];
  description.mutable_baseline()->insert(best.metrics.begin(), best.metrics.end());
  for (const Baseline& baseline : dataset.baselines) {
    v1::Baseline& described = *description.add_baselines();
    described.set_name(baseline.name);
    described.set_season(baseline.season);
    described.mutable_metrics()->insert(baseline.metrics.begin(), baseline.metrics.end());
    described.set_best(&baseline == &best);
  }
}

void DescribeEngines(const Sweep& sweep, const Pools& pools, v1::Sweep& description) {
  const v1::Engine engine = sweep.workload().Engine();
  const bool won_on_gpu = description.has_best() && description.best().engine() != engine;
  description.set_engine(won_on_gpu ? description.best().engine() : engine);
  description.set_engine_reason(won_on_gpu ? "the best trial was trained on a GPU"
                                           : sweep.workload().EngineReason());
  if (!pools.gpu) return;
  const auto count = [&](const RunQueue::Entry& entry, Index runs) {
    CountPlacement(pools, engine, entry.needs, runs, *description.mutable_placements());
  };
  sweep.runs().queue().ForEachBucket(count);
  for (const Index run : sweep.runs().leased()) count(sweep.runs().at(run).entry(), 1);
}

// The points that a search with an end has yet to draw count as queued.
void DescribeCounts(const Sweep& sweep, v1::Sweep& description) {
  const Tally& tally = sweep.record().tally;
  const std::span<const Index> epochs = sweep.workload().trial_epochs();
  const Index undrawn = description.open_ended() ? 0 : tally.undrawn;
  const Index undrawn_runs = undrawn * description.repeats();
  description.set_runs(tally.runs + undrawn_runs);
  description.set_epochs_trained(tally.epochs_trained);
  if (!epochs.empty())
    description.set_epochs_planned(tally.epochs_planned + (undrawn_runs * epochs.back()));

  // A point's repeats share their trials, and the one that is furthest behind has the most left.
  std::map<Index, Index> running_by_point;
  for (const Index id : sweep.runs().leased()) {
    const Run& run = sweep.runs().at(id);
    Index& trials = running_by_point[run.record.first_run()];
    trials = std::max(trials, std::ssize(run.trials));
  }
  Index running = 0;
  for (const auto& [point, trials] : running_by_point) running += trials;
  v1::TrialCounts& counts = *description.mutable_trials();
  counts.set_queued(tally.open() - running + (undrawn * std::max<Index>(std::ssize(epochs), 1)));
  counts.set_running(running);
  counts.set_completed(tally.completed);
  counts.set_diverged(tally.diverged);
  counts.set_failed(tally.failed);
  counts.set_cancelled(tally.cancelled);
  counts.set_pruned(tally.pruned);
}

double WorkLeft(const Sweep& sweep) {
  double work = sweep.runs().unsaved_work();
  for (const Index run : sweep.runs().leased())
    work -= sweep.progress().UnsavedWorkDone(sweep.runs().at(run));
  return std::clamp(work, 0.0, sweep.record().tally.work_planned);
}

void DescribeProgress(const Sweep& sweep, Instant now, v1::Sweep& description) {
  const SweepRecord& record = sweep.record();
  const bool plans_epochs = !sweep.workload().trial_epochs().empty();
  const Tally& tally = record.tally;
  const auto share = [](Index part, Index whole) {
    return static_cast<double>(part) / static_cast<double>(std::max<Index>(whole, 1));
  };
  // A busy sweep has not loaded the runs that tell how much is left.
  if (sweep.ended() || sweep.busy()) {
    const double done = !plans_epochs
                            ? share(tally.trials - tally.cancelled - tally.open(), tally.trials)
                            : share(tally.epochs_trained, tally.epochs_planned);
    description.set_progress(
        !sweep.ended() || description.state() == v1::SWEEP_STATE_CANCELLED ? done : 1);
    return;
  }
  if (tally.runs == 0) return;
  const double undrawn = tally.work_planned * share(tally.undrawn, PointsDrawn(record));
  const double left = WorkLeft(sweep) + undrawn;
  const double all = tally.work_planned + undrawn;
  const double limit = record.spec.max_duration_seconds();
  // The clock alone never shows a sweep as done, since it may have to wait for its first trial.
  constexpr double kNearlyDone = 0.99;
  const double time_used = limit > 0 ? std::min(record.active_seconds / limit, kNearlyDone) : 0;
  description.set_progress(std::max(1 - (left / all), time_used));
  if (sweep.lease_count() == 0) return;

  description.set_samples_per_second(sweep.progress().SamplesPerSecond(now));
  // Where work ends in leaps, the last few seconds say nothing about the rest.
  const bool leaps = !plans_epochs || record.spec.has_hyperband();
  const double speed = leaps ? (all - left) / std::max(record.active_seconds, 1.0)
                             : sweep.progress().WorkPerSecond(now);
  double seconds = speed > 0 && !description.open_ended() ? left / speed : HUGE_VAL;
  // A sweep that is past its limit ends with its first trial, whenever that comes.
  if (limit > 0 && record.active_seconds >= limit) return;
  if (limit > 0) seconds = std::min(seconds, limit - record.active_seconds);
  if (std::isfinite(seconds)) description.set_seconds_left(seconds);
}

}  // namespace

v1::SweepState StateOf(const SweepRecord& sweep) {
  const Tally& tally = sweep.tally;
  if (!sweep.ended()) return v1::SWEEP_STATE_RUNNING;
  if (sweep.stop_reason.empty() && (tally.cancelled > 0 || PointsToDraw(sweep) > 0))
    return v1::SWEEP_STATE_CANCELLED;
  return tally.completed > 0 ? v1::SWEEP_STATE_COMPLETED : v1::SWEEP_STATE_FAILED;
}

v1::Sweep DescribeSweep(const Sweep& sweep, Store& store, const Pools& pools, Instant now) {
  const SweepRecord& record = sweep.record();
  v1::Sweep description;
  description.set_id(record.id);
  description.set_name(record.spec.name());
  description.set_owner(record.owner);
  description.set_state(StateOf(record));
  *description.mutable_metric() = record.spec.metric();
  description.set_created_unix_seconds(record.created_unix_seconds);
  description.set_stop_reason(record.stop_reason);
  description.set_open_ended(IsOpenEnded(record.spec));
  description.set_task(record.spec.task());
  description.set_repeats(Repeats(record.spec));
  if (!record.spec.fold().trains_on_all()) DescribeBaselines(record.dataset, description);
  for (const std::string& name : VaryingParameters(record.spec)) {
    description.add_varying_parameters(name);
  }
  if (std::optional<v1::Trial> best = store.ReadBestTrial(record.id)) {
    *description.mutable_best() = std::move(*best);
  }
  const Tally& tally = record.tally;
  description.set_tied(tally.completed > 1 && tally.diverged + tally.pruned == 0 &&
                       !record.spec.metric().name().empty() && store.AreScoresEqual(record.id));
  description.mutable_excluded_workers()->Assign(record.excluded_workers.begin(),
                                                 record.excluded_workers.end());
  DescribeEngines(sweep, pools, description);
  DescribeCounts(sweep, description);
  DescribeProgress(sweep, now, description);
  return description;
}

void DescribeActiveRuns(const Sweep& sweep, Instant now, v1::Sweep& description) {
  constexpr std::size_t kMostRuns = 100;
  std::vector<std::pair<double, Index>> stillest_first;
  for (const Index run : sweep.runs().leased())
    stillest_first.emplace_back(-sweep.progress().StatusOf(run, now).seconds_since_progress(), run);
  std::ranges::sort(stillest_first);
  for (const Index id : stillest_first | std::views::values | std::views::take(kMostRuns)) {
    const Run& run = sweep.runs().at(id);
    v1::ActiveRun& active = *description.add_active_runs();
    active.set_run(id);
    active.set_trial(Concat(sweep.id(), "-", run.trials.front().number));
    active.set_worker(run.record.worker_name);
    active.set_epoch(run.record.furthest_epoch);
    *active.mutable_status() = sweep.progress().StatusOf(id, now);
  }
}

}  // namespace trawl::coordinator
