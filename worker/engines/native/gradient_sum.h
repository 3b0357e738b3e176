#pragma once

#include <mutex>
#include <vector>

#include "worker/engines/native/kernels.h"

namespace trawl::native {

// Adds up the shards of a batch's gradient in their order, whichever threads compute them. A shard
// is added as soon as those before it have been, and its buffer then serves the next. So one thread
// works in just two buffers, which stay in its cache. Only the constructor allocates.
class GradientSum {
 public:
  // The kernels must outlive it.
  GradientSum(const Kernels& kernels, Index floats, Index most_shards);

  // Starts a new sum. No shard may be open.
  void Restart() { added_ = 0; }

  // Open returns zeros for a shard to add to, and Close ends that. Both are thread-safe.
  const Buffer& Open(Index shard);
  void Close(Index shard);

  // The sum, once every shard has been closed.
  const Buffer& total() const { return buffers_.front(); }

 private:
  struct Shard {
    const Buffer* buffer = nullptr;
    bool closed = false;
  };

  const Kernels& kernels_;
  std::vector<Buffer> buffers_;
  std::mutex mutex_;
  std::vector<const Buffer*> unused_;  // They hold zeros. The last was used most recently.
  std::vector<Shard> shards_;
  Index added_ = 0;
};

}  // namespace trawl::native
