#pragma once

#include <span>
#include <string_view>
#include <vector>

#include "common/dataset/training_data.h"

namespace trawl {

// These join a model's metrics on its last held-out part, with that part's prefix.
//
// The probability of so large a gap by chance. For a model that is ahead of the best baseline, it
// is the largest over all the baselines, since that one may have been the best by luck.
inline constexpr std::string_view kPValue = "p_value";
// With several series, in how many the model's MASE is below the best baseline's.
inline constexpr std::string_view kSeriesWon = "series_won";
inline constexpr std::string_view kSeriesScored = "series_scored";

// A model's metrics on the validation or the test part; none if it has no targets.
Metrics PartMetrics(const TrainingData& data, Part part, const ScoreSums& sums);

// The task's baselines, with their metrics on both parts.
std::vector<Baseline> ScoreBaselines(const TrainingData& data);

// The place of the one that does best on the validation part. There must be at least one.
std::size_t BestBaseline(Task task, std::span<const Baseline> baselines);

}  // namespace trawl
