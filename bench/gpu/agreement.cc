#include "bench/gpu/agreement.h"

#include <limits>
#include <mutex>

#include "bench/gpu/in_parallel.h"

namespace trawl::bench {
namespace {

using libtorch::Difference;

Difference CompareOrFail(const Recipe& recipe, const LibtorchOptions& options) try {
  return libtorch::CompareWithCpu(recipe, options);
} catch (const GpuFault&) {
  throw;
} catch (const Error& error) {
  return {.relative = std::numeric_limits<double>::infinity(), .what = error.what()};
}

}  // namespace

void CompareCases(std::span<const libtorch::CheckCase> cases, const ComparisonOptions& options,
                  const std::function<void(Index which, const Difference&)>& listener) {
  std::mutex mutex;
  InParallel(options.seeds * std::ssize(cases), options.slots, [&](Index run) {
    const Index which = run % std::ssize(cases);
    Recipe recipe = cases[which].recipe;
    recipe.seed += run / std::ssize(cases);
    const Difference difference = CompareOrFail(recipe, options.engine);
    const std::scoped_lock lock(mutex);
    listener(which, difference);
  });
}

}  // namespace trawl::bench
