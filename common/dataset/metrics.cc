#include "common/dataset/metrics.h"

namespace trawl {

std::vector<std::string> MeasuresOf(Task task) {
  if (task == Task::kForecast) return {"loss", "rmse", "mae"};
  return {"loss", task == Task::kLanguage ? "perplexity" : "accuracy"};
}

Metrics PartMetrics(const TrainingData& data, Part part, const ScoreSums& sums) {
  Metrics metrics;
  if (sums.count == 0) return metrics;
  for (const auto& [name, value] : data.Summarise(sums)) {
    metrics[(part == Part::kTest ? "test_" : "val_") + name] = value;
  }
  return metrics;
}

Metrics BaselineMetrics(const TrainingData& data) {
  Metrics metrics;
  for (const Part part : {Part::kValidation, Part::kTest}) {
    metrics.merge(PartMetrics(data, part, data.ScoreBaseline(part)));
  }
  return metrics;
}

}  // namespace trawl
