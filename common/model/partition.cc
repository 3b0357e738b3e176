#include "common/model/partition.h"

#include <algorithm>

namespace trawl {
namespace {

// Each shard costs a pass over a whole gradient at every step.
constexpr Index kMostShards = 8;
// Enough to repay reading the kernel of a large vocabulary.
constexpr Index kHeadRows = 96;

// Enough for a large product to run at full speed; more would push its rows out of the cache.
Index ChunkRows(const Architecture& model) { return MostUnits(model) <= 64 ? 96 : 48; }

// Fewer rows give more cores something to do. More rows hide the latency of a narrow layer's steps,
// and repay the reading of a kernel too large for the cache.
Index BundleRows(const Recipe& recipe) {
  const Architecture& model = recipe.model;
  if (model.body.kind == BodyKind::kNone) return 32;
  const Index units = MostUnits(model);
  const Index kernel_floats = GateCount(model.body.cell) * units * units;
  if (kernel_floats > 1'000'000) return 32;
  // A vocabulary makes a gradient large, and so shards dear.
  if (model.input.kind == InputKind::kTokens) return 16;
  // A batch this large has a bundle for every shard either way.
  if (recipe.batch_size >= 16 * kMostShards) return 16;
  return units <= 32 || kernel_floats > 160'000 ? 16 : 8;
}

}  // namespace

Index MostUnits(const Architecture& model) {
  Index units = 0;
  for (const Layer& layer : model.body.layers) units = std::max(units, layer.units);
  return units;
}

Partition::Partition(const Recipe& recipe)
    : bundle_rows(std::min(BundleRows(recipe), recipe.batch_size)),
      shards(std::min(DivideUp(recipe.batch_size, bundle_rows), kMostShards)),
      chunk_steps(std::min(DivideUp(ChunkRows(recipe.model), bundle_rows), recipe.steps())),
      head_rows(std::min(bundle_rows * recipe.targets_per_window(), kHeadRows)) {}

}  // namespace trawl
