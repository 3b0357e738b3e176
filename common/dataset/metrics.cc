#include "common/dataset/metrics.h"

namespace trawl {

Metrics PartMetrics(const TrainingData& data, Part part, const ErrorSums& sums) {
  const ErrorUnits units = data.units();
  return Summarise(data.shape().task, part, {.sums = {&sums, 1}, .units = {&units, 1}});
}

Metrics BaselineMetrics(const TrainingData& data) {
  Metrics metrics;
  for (const Part part : {Part::kValidation, Part::kTest}) {
    metrics.merge(PartMetrics(data, part, data.ScoreBaseline(part)));
  }
  return metrics;
}

}  // namespace trawl
