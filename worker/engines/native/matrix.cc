#include "worker/engines/native/matrix.h"

#include <sys/mman.h>

#include <cstdint>
#include <new>

namespace trawl::native {

Buffer::Buffer(Index size)
    : size_(size), data_(hwy::AllocateAligned<float>(std::max<Index>(size, 1))) {
  if (data_ == nullptr) throw std::bad_alloc();

  // Every step passes through a large buffer from end to end, which huge pages spare a miss of the
  // TLB for each 4 KiB. The advice covers only those that fit whole, and may be ignored.
  constexpr Index kHugePage = 2 << 20;
  const auto lead = static_cast<Index>(-reinterpret_cast<std::uintptr_t>(data()) % kHugePage);
  const Index pages = ((size * Index{sizeof(float)}) - lead) / kHugePage;
  if (pages > 0) madvise(reinterpret_cast<char*>(data()) + lead, pages * kHugePage, MADV_HUGEPAGE);
  Clear();
}

}  // namespace trawl::native
