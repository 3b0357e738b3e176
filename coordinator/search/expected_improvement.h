#pragma once

#include <span>
#include <vector>

#include "common/base/random.h"
#include "common/surrogate/encoding.h"
#include "coordinator/search/observation.h"

namespace trawl::coordinator {

// Fits a Gaussian process to the observations, and returns places in the order of how much it
// expects them to improve on the best. It returns none if the results are all alike.
std::vector<Place> ByExpectedImprovement(const Encoding& encoding,
                                         std::span<const Observation> observations,
                                         const Random& random);

}  // namespace trawl::coordinator
