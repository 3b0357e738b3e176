#pragma once

#include <cstdint>
#include <vector>

#include "common/base/integers.h"

namespace trawl {

// How a language model is to go on from a prompt.
struct Writing {
  std::vector<std::int32_t> prompt;  // At least one token.
  Index length = 0;
  double temperature = 1;  // 0 always takes the likeliest token.
  Index seed = 0;
  Index banned = 0;  // A token that is never written.
};

}  // namespace trawl
