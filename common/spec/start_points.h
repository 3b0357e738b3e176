#pragma once

#include <cstdint>

#include "common/base/integers.h"
#include "trawl/v1/spec.pb.h"

// The points of a spec's `start_with`. One may have values that its parameters do not take, and
// parameters that the spec does not name.
namespace trawl {

// The part of ValidateSpec that checks that each start point is complete, meets the conditions and
// differs from the others. Throws SpecError.
void CheckStartPoints(const v1::Spec& spec);

// Counts the start points that are not among the points of a spec whose domains are finite.
Index CountStartPointsOutside(const v1::Spec& spec);

// A hash that is equal for points that spell the same values, in whatever order.
std::uint64_t Fingerprint(const v1::Point& point);

}  // namespace trawl
