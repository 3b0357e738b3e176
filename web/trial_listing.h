#pragma once

#include <memory>
#include <string>
#include <utility>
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

  struct Held {
    std::string id;
    std::string rank;       // It is empty unless this is the best trial of its run.
    std::string signature;  // It changes whenever `json` would.
    std::string json;
    Index revision = 0;  // Of the listing that wrote `json`.
  };

  // A ListingUpdate of page/data.ts, with only the trials that have changed after a revision.
  std::string JsonSince(Index revision) const;

  v1::Sweep sweep;           // As it was just before the pass.
  std::vector<Held> trials;  // The best is first.
  // The names and the JSON of the update's other members.
  std::vector<std::pair<std::string, std::string>> members;
  std::vector<RunState> runs;  // Those of the trials that it holds, best first.
  // The trials that a user is most likely to look into: one for each problem, and then the best.
  std::vector<v1::Trial> notable;
  std::vector<std::string> details;  // The sentences that follow the found trial's headline.
  std::vector<std::string> hints;
  // It has been given every trial. Its estimate is slow, and so is left to the caller.
  std::shared_ptr<const client::ImportanceEstimator> importance;
};

// Lists the trials of the sweep that was `found`. The found trial is always held, and comes first
// among the runs. A trial that is the same as in the `earlier` listing keeps its JSON and its
// revision, and the others get `revision`.
TrialListing ListTrials(client::Client& client, const v1::GetTrialResponse& found,
                        Index revision = 1, const TrialListing& earlier = {});

}  // namespace trawl::web
