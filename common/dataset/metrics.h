#pragma once

#include "common/dataset/training_data.h"

namespace trawl {

// The metrics of the validation or the test part; none if it has no targets.
Metrics PartMetrics(const TrainingData& data, Part part, const ErrorSums& sums);

// Of both parts, for the task's naive guess.
Metrics BaselineMetrics(const TrainingData& data);

}  // namespace trawl
