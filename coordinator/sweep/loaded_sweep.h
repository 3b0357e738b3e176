#pragma once

#include <cstdint>
#include <memory>
#include <set>

#include "coordinator/search/searcher.h"
#include "coordinator/search/stopping_rule.h"
#include "coordinator/sweep/open_runs.h"
#include "coordinator/sweep/trials.h"

namespace trawl::coordinator {

// The parts of a sweep that follow from its spec and its stored rows. They are made afresh whenever
// a command changes those, and then loaded a page at a time.
class LoadedSweep {
 public:
  // Loads the leased runs and no others. `sweep` must outlive it.
  LoadedSweep(const SweepContext& context, SweepRecord& sweep);

  // Loads the open runs in `range`, and tells the searcher and the stopping rule of all its runs.
  // If the record's `end_unreachable` is pending, it ends those trials too.
  void LoadPage(RunRange range);
  // Asks the searcher for one more point, and stores and queues its runs.
  void DrawPoint();

  const std::unique_ptr<const Workload> workload;
  const std::unique_ptr<Searcher> searcher;  // Null unless points are still to be drawn.
  const std::unique_ptr<StoppingRule> stopping_rule;
  KeptWeights weights;
  Trials trials;
  OpenRuns runs;

 private:
  void LoadRuns(RunRange range);
  void Adopt(OpenRun open, const v1::Point& point);

  Store& store_;
  SweepRecord& sweep_;
  std::set<std::uint64_t> starts_;  // The identities of the start points, whose runs go first.
};

}  // namespace trawl::coordinator
