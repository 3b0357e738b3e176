#pragma once

namespace trawl {

// A `random` or `bayes` search fills whatever time it has, and its final forecast could take as
// long again. So that forecast gets at most this share of the search's `max_duration`.
inline constexpr double kFinalShare = 0.6;

}  // namespace trawl
