#pragma once

#include <optional>
#include <set>
#include <vector>

#include "common/base/text.h"

namespace trawl::ingest {

// What a default sweep tries, and for how long. A grid tries every combination of these values, and
// a random search draws among them.
struct Exploration {
  std::optional<Index> random_runs;  // The most runs of a random search. A grid has none.
  Seconds max_duration{};
  Index ensemble = 0;
  std::vector<Index> windows;
  std::vector<Index> segments;
  Index batch_size = 0;
  bool tries_linear_alone = false;
  std::vector<Index> units;
  std::vector<Index> dense;  // Empty to leave the default.
  bool tries_dropout = false;
  std::vector<double> learning_rates;  // A random search draws between the first and the last.
  double averaging = 0;
  std::optional<Index> windows_per_epoch;
  // It always has 1, so that a sweep that runs out of time waits one epoch at most for a trial.
  std::set<Index> epochs;
};

// A long run is cut into about this many epochs, between which it can be stopped.
inline constexpr Index kUsualEpochs = 12;

// Returns the windows in an epoch, of `all`, for a run that can afford to visit `affordable`.
Index EpochWindowsFor(Index all, double affordable, Index fewest = 0);

// Returns the `averaging` with which the running average of the weights reaches back about an
// epoch.
double AveragingFor(Index epoch_steps);

}  // namespace trawl::ingest
