#pragma once

#include "ingest/specs/default_model.h"
#include "ingest/specs/exploration.h"

namespace trawl::ingest {

// Returns a grid that so many cores finish, with its final forecast, within two minutes.
Exploration GridFor(DefaultModel model, Index cores);

}  // namespace trawl::ingest
