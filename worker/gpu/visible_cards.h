#pragma once

#include <optional>
#include <string>
#include <vector>

#include "trawl/v1/sweep.pb.h"

namespace trawl::worker {

// Returns those of a machine's cards that CUDA would show under this value of CUDA_VISIBLE_DEVICES.
// The value lists indexes, the starts of UUIDs or MIG instances, and ends at the first entry that
// names no new card.
std::vector<v1::Card> VisibleCards(std::vector<v1::Card> cards,
                                   const std::optional<std::string>& variable);

}  // namespace trawl::worker
