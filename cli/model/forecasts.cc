#include "cli/model/forecasts.h"

#include <algorithm>
#include <cmath>

#include "cli/model/inference.h"

namespace trawl::cli {
namespace {

// The worker gets only the rows that those windows read.
std::vector<float> Forecast(const TrainedModel& model, const Dataset& data,
                            std::span<const Index> origins) {
  if (origins.empty()) return {};
  const Index width = std::ssize(data.columns);
  Dataset rows{.columns = data.columns, .horizon = model.dataset.horizon};
  InferenceJob job;
  Index copied = 0;
  for (const Index origin : origins) {
    const Index first = std::max(origin - model.recipe.window, copied);
    rows.values.insert(rows.values.end(), data.values.begin() + (first * width),
                       data.values.begin() + (origin * width));
    job.origins.push_back(rows.rows());
    copied = origin;
  }
  rows.split.train = rows.rows();
  job.data = EncodeDataset(rows);
  return Infer(model, std::move(job));
}

double Unscaled(float value, const Scale& scale) { return scale.mean + (value * scale.divisor()); }

}  // namespace

Backtest::Backtest(const TrainedModel& model, Part part)
    : model_(&model),
      part_(part),
      origins_(model.dataset.Origins(part, model.recipe.window)),
      values_(Forecast(model, model.dataset, origins_)) {}

double Backtest::forecast(Index origin, Index step) const {
  const Index window = std::ranges::lower_bound(origins_, origin) - origins_.begin();
  return Unscaled(values_[(window * dataset().horizon) + step], model_->scales.front());
}

std::optional<double> Backtest::actual(Index row) const {
  return std::ranges::binary_search(dataset().gaps, row) ? std::nullopt
                                                         : std::optional(filled(row));
}

std::vector<StepError> Backtest::ErrorsByStep() const {
  std::vector<StepError> steps;
  for (Index step = 0; step < dataset().horizon; ++step) {
    StepError sum;
    double count = 0;
    for (const Index origin : origins_) {
      const std::optional<double> target = actual(origin + step);
      if (!target) continue;
      const double error = forecast(origin, step) - *target;
      const double naive = filled(origin - 1) - *target;
      sum.rmse += error * error;
      sum.mae += std::abs(error);
      sum.baseline_rmse += naive * naive;
      sum.baseline_mae += std::abs(naive);
      count += 1;
    }
    steps.push_back({.rmse = std::sqrt(sum.rmse / count),
                     .mae = sum.mae / count,
                     .baseline_rmse = std::sqrt(sum.baseline_rmse / count),
                     .baseline_mae = sum.baseline_mae / count});
  }
  return steps;
}

std::vector<double> ForecastNext(const TrainedModel& model, const Dataset& rows) {
  std::vector<double> values;
  std::vector<Index> ends;
  for (const Group& group : rows.Groups()) ends.push_back(group.rows.end);
  for (const float value : Forecast(model, rows, ends)) {
    values.push_back(Unscaled(value, model.scales.front()));
  }
  return values;
}

}  // namespace trawl::cli
