#include "worker/engines/native/gradient_sum.h"

#include <utility>

namespace trawl::native {

GradientSum::GradientSum(const Kernels& kernels, Index floats, Index most_shards)
    : kernels_(kernels), shards_(most_shards) {
  for (Index i = 0; i < most_shards; ++i) buffers_.emplace_back(floats);
  for (Index i = 1; i < most_shards; ++i) unused_.push_back(&buffers_[i]);
}

const Buffer& GradientSum::Open(Index shard) {
  if (shard == 0) {
    total().Clear();
    return total();
  }
  const std::scoped_lock lock(mutex_);
  shards_[shard].buffer = unused_.back();
  unused_.pop_back();
  return *shards_[shard].buffer;
}

void GradientSum::Close(Index shard) {
  std::unique_lock lock(mutex_);
  shards_[shard].closed = true;
  // Taking a shard's mark keeps other threads out while this one adds it.
  while (added_ < std::ssize(shards_) && std::exchange(shards_[added_].closed, false)) {
    if (const Buffer* part = shards_[added_].buffer; added_ > 0) {
      lock.unlock();
      kernels_.pour(part->data(), total().data(), part->size());
      lock.lock();
      unused_.push_back(part);
    }
    ++added_;
  }
}

}  // namespace trawl::native
