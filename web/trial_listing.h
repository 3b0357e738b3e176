#pragma once

#include <memory>
#include <string>
#include <vector>

#include "client/session/client.h"
#include "client/view/importance.h"
#include "web/curves.h"

namespace trawl::web {

// What one pass over a sweep's trials gives the page. Its findings come from all the trials, and it
// holds only as many of them as a page can show.
struct TrialListing {
  static constexpr Index kMostCompleted = 20'000;
  static constexpr Index kMostCompletedBytes = 8'000'000;
  static constexpr Index kMostQueued = 1000;
  static constexpr Index kMostOtherBytes = 3'000'000;

  v1::Sweep sweep;             // As it was just before the pass.
  std::string json;            // A Listing of page/data.ts.
  std::vector<RunState> runs;  // Those of the trials that it holds, best first.
  // The trials that a user is most likely to look into: one for each problem, and then the best.
  std::vector<v1::Trial> notable;
  std::vector<std::string> details;  // The sentences that follow the found trial's headline.
  std::vector<std::string> hints;
  // It has been given every trial. Its estimate takes longer than the listing, and so is left to
  // do.
  std::shared_ptr<const client::ImportanceEstimator> importance;
};

// Lists the trials of the sweep that was `found`. The found trial is always held, and comes first
// among the runs.
TrialListing ListTrials(client::Client& client, const v1::GetTrialResponse& found);

}  // namespace trawl::web
