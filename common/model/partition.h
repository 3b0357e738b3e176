#pragma once

#include "common/model/recipe.h"

namespace trawl {

// The units of the widest layer, or 0 if there is none.
Index MostUnits(const Architecture& model);

// How the native engine cuts up a batch. It follows from the recipe alone, never from the machine,
// because it fixes the order in which gradients are summed.
struct Partition {
  explicit Partition(const Recipe& recipe);

  // Sequences that pass through the net together, forward and then backward, while their
  // activations are still in cache.
  Index bundle_rows;
  // Bundle b adds to the gradient of shard b % shards. A shard belongs to one thread at a time,
  // and shards are summed in order.
  Index shards;
  // Steps that share one product with the input kernel, and one update of the kernels' gradients.
  Index chunk_steps;
  // Targets that pass through the head together.
  Index head_rows;
};

}  // namespace trawl
