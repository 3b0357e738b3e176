#pragma once

#include <span>
#include <string>
#include <vector>

#include "worker/engines/libtorch/check.h"

namespace trawl::bench {

// The furthest that any run of one model was from the CPU. A run that failed is infinitely far, and
// its `what` is the error's message.
struct Agreement {
  std::string name;
  libtorch::Difference without_graphs;
  libtorch::Difference with_graphs;
};

// Compares every case with the CPU from several seeds, with and without graphs. The device trains
// `slots` of these runs at once, so that some record their graphs while others train.
std::vector<Agreement> CompareConcurrently(std::span<const libtorch::CheckCase> cases,
                                           libtorch::Device& device, Index slots);

}  // namespace trawl::bench
