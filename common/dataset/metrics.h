#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "common/dataset/training_data.h"

namespace trawl {

// What is measured on the validation and test parts, without the prefix: "loss" and then the rest.
std::vector<std::string> MeasuresOf(Task task);

// Of a built-in model's metric.
inline bool IsHigherBetter(std::string_view metric) { return metric.ends_with("accuracy"); }

// The metrics of the validation or the test part; none if it has no targets.
Metrics PartMetrics(const TrainingData& data, Part part, const ScoreSums& sums);

// Of both parts, for the task's naive guess.
Metrics BaselineMetrics(const TrainingData& data);

}  // namespace trawl
