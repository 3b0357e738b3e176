#include "bench/gpu/agreement.h"

#include <algorithm>
#include <limits>
#include <mutex>

#include "bench/gpu/engine_options.h"
#include "bench/gpu/in_parallel.h"

namespace trawl::bench {
namespace {

using libtorch::Difference;

Difference Compare(const Recipe& recipe, const LibtorchOptions& options) try {
  return libtorch::CompareWithCpu(recipe, options);
} catch (const Error& error) {
  return {.relative = std::numeric_limits<double>::infinity(), .what = error.what()};
}

}  // namespace

std::vector<Agreement> CompareConcurrently(std::span<const libtorch::CheckCase> cases,
                                           libtorch::Device& device, Index slots) {
  std::vector<Agreement> agreements;
  for (const libtorch::CheckCase& each : cases) agreements.push_back({.name = each.name});
  const Index runs_per_seed = 2 * std::ssize(cases);
  const Index seeds = std::max<Index>(2, DivideUp(slots, runs_per_seed));
  std::mutex mutex;
  InParallel(seeds * runs_per_seed, slots, [&](Index run) {
    const Index which = run % runs_per_seed / 2;
    const bool graphs = run % 2 == 1;
    Recipe recipe = cases[which].recipe;
    recipe.seed += run / runs_per_seed;
    const Difference difference = Compare(recipe, EngineOptions(device, graphs));

    const std::scoped_lock lock(mutex);
    Difference& worst = graphs ? agreements[which].with_graphs : agreements[which].without_graphs;
    if (difference.relative > worst.relative) worst = difference;
  });
  return agreements;
}

}  // namespace trawl::bench
