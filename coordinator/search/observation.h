#pragma once

#include <optional>

#include "common/surrogate/place.h"
#include "coordinator/search/objective.h"

namespace trawl::coordinator {

// A point that has begun.
struct Observation {
  Place place;
  std::optional<Merit> merit;  // Absent until it has a result.
};

}  // namespace trawl::coordinator
