#include "ingest/specs/exploration.h"

#include <algorithm>

namespace trawl::ingest {

Index EpochWindowsFor(Index all, double affordable, Index fewest) {
  constexpr Index kFewestEpochWindows = 2000;
  const auto usual = static_cast<Index>(std::min(affordable, 1e9)) / kUsualEpochs;
  return std::min(std::max(std::max(usual, fewest) / 1000 * 1000, kFewestEpochWindows), all);
}

double AveragingFor(Index epoch_steps) {
  if (epoch_steps >= 300) return 0.998;
  return epoch_steps < 30 ? 0.9 : 0.99;
}

}  // namespace trawl::ingest
