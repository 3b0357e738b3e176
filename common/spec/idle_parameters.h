#pragma once

#include <string>
#include <vector>

#include "trawl/v1/spec.pb.h"

// A built-in model's parameter is idle in a point if another one leaves it nothing to do, as
// `layers: 0` does to `neurons`. It then alters only the run's seed.
namespace trawl {

// Gives a valid spec's varying parameters the conditions that keep them out of the points in which
// they would be idle. It removes those that would be idle in all, and returns a sentence for each.
// A fixed value stays in every point, and so in its seed.
std::vector<std::string> ExcludeIdleParameters(v1::Spec& spec);

// Removes a valid point's idle parameters, and returns them.
v1::Point TakeIdleParameters(v1::Point& point);

}  // namespace trawl
