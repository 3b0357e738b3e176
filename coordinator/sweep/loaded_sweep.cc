#include "coordinator/sweep/loaded_sweep.h"

#include <cmath>
#include <utility>
#include <vector>

#include "common/base/error.h"
#include "common/base/random.h"
#include "coordinator/sweep/points.h"

namespace trawl::coordinator {

LoadedSweep::LoadedSweep(const SweepContext& context, SweepRecord& sweep)
    : workload(MakeWorkload(sweep.spec, sweep.dataset.shape)),
      searcher(sweep.tally.undrawn > 0 ? MakeSearcher(sweep.spec) : nullptr),
      stopping_rule(MakeStoppingRule(sweep.spec)),
      weights(context.store, sweep, *workload),
      trials(context, sweep, weights, searcher.get()),
      runs(context.store),
      store_(context.store),
      sweep_(sweep) {
  if (sweep.ended()) return;
  for (const v1::Point& point : sweep.spec.start_with())
    starts_.insert(workload->IdentityOf(point));
  for (const Index run : store_.FindLeasedRuns(sweep.id)) LoadRuns({.first = run, .last = run});
}

void LoadedSweep::LoadPage(RunRange range) {
  if (searcher) {
    for (const PointRecord& point : store_.ReadPoints(sweep_.id, range)) {
      searcher->Begin(point.first_run, point.point);
      if (point.best_score || !point.open)
        searcher->Tell(point.first_run,
                       MeritOf(point.best_score, point.fate, point.furthest_epoch));
    }
  }
  LoadRuns(range);
}

void LoadedSweep::LoadRuns(RunRange range) {
  std::vector<Index> stopped;
  store_.ReadOpenRuns(sweep_.id, range, [&](OpenRun run, const v1::Point& point) {
    if (runs.contains(run.record.id)) return;
    if (run.record.stopped() && !run.record.leased()) stopped.push_back(run.record.id);
    Adopt(std::move(run), point);
  });
  for (const Index rung : stopping_rule->rungs()) {
    const std::map<Index, Metrics> epochs = store_.ReadEpoch(sweep_.id, range, rung);
    if (epochs.empty()) break;
    for (const auto& [run, metrics] : epochs)
      stopping_rule->Tell(run, rung, trials.objective().ScoreOf(metrics));
  }
  if (!sweep_.pending.end_unreachable) return;
  for (const Index id : stopped) {
    Run& run = runs.at(id);
    runs.ChangeQueued(run, [&] { trials.EndUnreachable(run); });
  }
}

void LoadedSweep::DrawPoint() {
  if (!searcher || sweep_.tally.undrawn == 0)
    throw Failure("sweep ", sweep_.id, " has no run to grant");
  sweep_.tally.undrawn -= 1;
  const v1::Point point = searcher->Ask(PointsDrawn(sweep_));
  const RunRange added = AddPoint(store_, sweep_, *workload, point, workload->trial_epochs());
  store_.UpdateSweep(sweep_);
  store_.ReadOpenRuns(sweep_.id, added, [&](OpenRun run, const v1::Point& /*stored*/) {
    Adopt(std::move(run), point);
  });
  searcher->Begin(added.first, point);
}

void LoadedSweep::Adopt(OpenRun open, const v1::Point& point) {
  const Demand demand = workload->DemandOf(point);
  const double work = demand.Work(open.trials.back().epochs);
  // The longest go first, so that the sweep does not end on a straggler. But a run can be stopped
  // early only if better ones came before it, which a grid's own order may never bring about.
  const auto seed = static_cast<std::uint64_t>(sweep_.spec.seed());
  double priority = stopping_rule->rungs().empty()
                        ? work
                        : Random(seed).Fork("queue").Uniform(open.trials.front().number);
  if (!starts_.empty() && starts_.contains(workload->IdentityOf(point))) priority = HUGE_VAL;
  runs.Add({std::move(open), demand, work, priority});
}

}  // namespace trawl::coordinator
