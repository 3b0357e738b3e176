#pragma once

#include "ingest/specs/default_model.h"
#include "ingest/specs/exploration.h"

namespace trawl::ingest {

// Returns a random search that, with the reading of the data and the final forecast, takes
// `budget`. Time goes first to longer runs, and then to more of them and to wider models. Settings
// are drawn from narrow ranges and many runs are averaged, since one validation part is too noisy
// to single out a winner.
Exploration SearchFor(DefaultModel model, const Dataset& dataset, Seconds budget, Index cores);

}  // namespace trawl::ingest
