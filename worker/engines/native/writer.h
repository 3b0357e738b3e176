#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "common/model/recipe.h"
#include "common/model/writing.h"

namespace trawl {

// The tokens with which a language model goes on from a prompt.
std::vector<std::int32_t> Write(Recipe recipe, std::span<const float> weights,
                                const Writing& writing);

}  // namespace trawl
