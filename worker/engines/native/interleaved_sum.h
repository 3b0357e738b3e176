#pragma once

#include <array>

#include "common/base/integers.h"

namespace trawl::native {

// Adds up term(0) to term(count - 1) in eight running sums. The compiler can vectorise those
// without changing the order, so the result is the same on every processor.
inline float InterleavedSum(Index count, const auto& term) {
  constexpr Index kSums = 8;
  std::array<float, kSums> sums{};
  Index i = 0;
  for (; i + kSums <= count; i += kSums) {
#pragma GCC unroll 8
    for (Index j = 0; j < kSums; ++j) sums[j] += term(i + j);
  }
  float total = 0;
  for (; i < count; ++i) total += term(i);
  return total + (((sums[0] + sums[4]) + (sums[1] + sums[5])) +
                  ((sums[2] + sums[6]) + (sums[3] + sums[7])));
}

}  // namespace trawl::native
