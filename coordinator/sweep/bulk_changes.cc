#include "coordinator/sweep/bulk_changes.h"

#include <algorithm>
#include <map>
#include <memory>
#include <utility>

#include "common/spec/default_values.h"
#include "common/spec/idle_parameters.h"
#include "common/spec/search.h"
#include "coordinator/search/searcher.h"
#include "coordinator/sweep/points.h"

namespace trawl::coordinator {
namespace {

// The first run of each stored point, by the point's identity.
using StoredPoints = std::multimap<std::uint64_t, Index>;

// Idle parameters do not tell points apart, but they are in the seed that a stored one trains with.
void KeepIdleParameters(v1::Point stored, v1::Point& point) {
  TakeIdleParameters(point);
  point.MergeFrom(TakeIdleParameters(stored));
}

// A search that gains a parameter must know that its earlier points have tried the default.
void AddNewParameters(Store& store, const SweepRecord& sweep, const PointRecord& stored) {
  if (IsProgram(sweep.spec) || sweep.spec.method() == v1::METHOD_GRID) return;
  v1::Point point = stored.point;
  SpellOutDefaults(sweep.spec, point);
  if (point.values_size() > stored.point.values_size())
    store.RespellPoint(sweep, stored.first_run, point);
}

// Takes the point's match out of `stored`, or adds the point if it has none.
void MatchOrAdd(Store& store, SweepRecord& sweep, const Workload& workload, v1::Point point,
                StoredPoints& stored) {
  const std::optional<Index> own = sweep.spec.points().empty() ? std::nullopt : TakeEpochs(point);
  if (!stored.empty()) {
    if (const auto [match, end] = stored.equal_range(workload.IdentityOf(point)); match != end) {
      if (!IsProgram(sweep.spec)) KeepIdleParameters(store.ReadPoint(match->second), point);
      store.RespellPoint(sweep, match->second, point);
      stored.erase(match);
      return;
    }
  }
  AddPoint(store, sweep, workload, point, own ? std::span(&*own, 1) : workload.trial_epochs());
  UndoStop(sweep, workload);
}

SlicedWork AddMissingTrials(Store& store, SweepRecord& sweep, const Workload& workload,
                            Index page) {
  const Index rows_of_point = TrialsPerRun(sweep.spec) * Repeats(sweep.spec);
  const Index runs = RunsInPage(sweep.spec, page);
  StoredPoints stored;
  for (RunRange range; store.NextRuns(sweep.id, runs, range);) {
    for (const PointRecord& point : store.ReadPoints(sweep.id, range)) {
      stored.emplace(workload.IdentityOf(point.point), point.first_run);
      AddNewParameters(store, sweep, point);
      // The points of a list have epoch counts of their own.
      if (sweep.spec.points().empty() && AddEpochCounts(store, sweep, workload, point))
        UndoStop(sweep, workload);
      co_yield rows_of_point;
    }
  }
  if (DrawsAsItGoes(sweep.spec)) co_return;
  const std::unique_ptr<Searcher> searcher = MakeSearcher(sweep.spec);
  for (Index number = 0, count = PointCount(sweep.spec); number < count; ++number) {
    MatchOrAdd(store, sweep, workload, searcher->Ask(number), stored);
    co_yield rows_of_point;
  }
}

// Reopens or cancels what is pending in a range of trials.
void ChangeOutcomes(Store& store, SweepRecord& sweep, QueuedTrials& queued, Counts& counts,
                    TrialRange range) {
  const auto reopen = [&](v1::TrialState state, Index& tallied) {
    const Index trials = store.ReopenTrials(sweep.id, range, state);
    tallied -= trials;
    queued.reopened += trials;
    counts.trials_retried += trials;
  };
  if (sweep.pending.reopen_failed) reopen(v1::TRIAL_STATE_FAILED, sweep.tally.failed);
  if (sweep.pending.reopen_cancelled) reopen(v1::TRIAL_STATE_CANCELLED, sweep.tally.cancelled);
  if (sweep.pending.cancel) {
    const Index trials = store.CancelOpenTrials(sweep.id, range);
    sweep.tally.cancelled += trials;
    counts.trials_cancelled += trials;
  }
}

}  // namespace

bool FirstTrialsFailed(const SweepRecord& sweep, const Workload& workload) {
  const Tally& tally = sweep.tally;
  return !workload.IsKnownToWork() && tally.failed >= kMostFirstFailures &&
         tally.epochs_trained + tally.completed + tally.diverged + tally.pruned == 0;
}

// Reopens the first failures, which would hold up the new trials for ever, and the trials that
// the sweep itself cancelled, which would look like the user's doing.
void UndoStop(SweepRecord& sweep, const Workload& workload) {
  if (FirstTrialsFailed(sweep, workload)) sweep.pending.reopen_failed = true;
  if (std::exchange(sweep.stop_reason, {}).empty()) return;
  sweep.pending.reopen_cancelled = true;
  sweep.active_seconds = 0;
}

Index RunsInPage(const v1::Spec& spec, Index page) {
  return std::max<Index>(page / TrialsPerRun(spec), 1);
}

SlicedWork ChangeTrials(SweepContext context, SweepRecord& sweep, const Workload& workload,
                        QueuedTrials& queued) {
  const Index page = context.page_rows;
  PendingChanges& pending = sweep.pending;
  if (pending.add_trials) {
    for (SlicedWork work = AddMissingTrials(context.store, sweep, workload, page); !work.done();) {
      const Index trials_before = sweep.tally.trials;
      const Index rows = work.Advance(page);
      queued.added += sweep.tally.trials - trials_before;
      co_yield rows;
    }
    pending.add_trials = false;
  }
  if (!pending.reopen_failed && !pending.reopen_cancelled && !pending.cancel) co_return;
  const Index repeats = Repeats(sweep.spec);
  const Index trials = std::max<Index>(page / repeats, 1);
  for (Index first = 1; first <= sweep.tally.trials; first += trials) {
    const Index last = std::min(first + trials - 1, sweep.tally.trials);
    ChangeOutcomes(context.store, sweep, queued, context.counts, {.first = first, .last = last});
    co_yield (last - first + 1) * repeats;
  }
  pending.reopen_failed = pending.reopen_cancelled = pending.cancel = false;
}

SlicedWork DeleteSweep(Store& store, std::string sweep, Index runs_in_page) {
  for (RunRange range; store.NextRuns(sweep, runs_in_page, range);) {
    while (const Index rows = store.DeleteFromRuns(sweep, range)) co_yield rows;
  }
  store.EndDeletion(sweep);
}

}  // namespace trawl::coordinator
