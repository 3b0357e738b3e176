#pragma once

#include <functional>
#include <span>

#include "worker/engines/libtorch/check.h"
#include "worker/engines/libtorch/check_cases.h"

namespace trawl::bench {

struct ComparisonOptions {
  LibtorchOptions engine;
  Index seeds = 1;  // For each case.
  Index slots = 1;  // The runs that the device trains at once. With 1, they go in order.
};

// Compares every case with the CPU, and tells `listener` of each run as it ends, one call at a
// time. A run that fails is infinitely far from the CPU, and its `what` is the error's message.
// Only a GpuFault is thrown, since the process can train nothing after it.
void CompareCases(std::span<const libtorch::CheckCase> cases, const ComparisonOptions& options,
                  const std::function<void(Index which, const libtorch::Difference&)>& listener);

}  // namespace trawl::bench
