#pragma once

#include <set>
#include <span>
#include <string_view>

#include "common/base/text.h"
#include "trawl/v1/sweep.pb.h"

namespace trawl::client {

// Returns the epochs before `best` after which a run scored nearly as it did after `best`, both by
// the metric that it is `ranked_by` and by `val_mase`. The verdict and the intervals come from the
// trial as it was scored, so they hold for a model that is trained for fewer epochs only if it
// stops at one of these. `curve` has the run's epochs, and `baseline` may be null.
std::set<Index> FindShortcuts(std::span<const v1::Epoch> curve, Index best,
                              std::string_view ranked_by, const v1::Baseline* baseline);

}  // namespace trawl::client
