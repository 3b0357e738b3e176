#pragma once

#include <memory>
#include <string_view>

#include "common/dataset/fold.h"
#include "common/dataset/training_data.h"

namespace trawl {

// From an encoded Dataset or Corpus. Throws BadInput if it is damaged, or cannot be trained on.
std::unique_ptr<TrainingData> LoadTrainingData(std::string_view bytes, Fold fold = {});

}  // namespace trawl
