#pragma once

#include <memory>
#include <vector>

#include "common/model/recipe.h"
#include "common/scoring/training_data.h"

namespace trawl {

// Noise to time or to check a model on. For a recipe with a `min_history`, its series has gaps.
std::unique_ptr<const TrainingData> MadeUpData(const Recipe& recipe);

// Returns a full batch of MadeUpData, of the average length. Each `draw` gives another.
std::vector<Window> MadeUpBatch(const Recipe& recipe, Index draw = 0);

}  // namespace trawl
