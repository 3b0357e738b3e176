#include "common/dataset/measures.h"

#include <algorithm>
#include <array>
#include <cmath>

#include "common/base/elementary.h"
#include "common/base/error.h"

namespace trawl {
namespace {

using enum Task;

// The mean over all targets, given each series' mean.
double OverTargets(const Errors& errors, const auto& series_mean) {
  double count = 0;
  for (const ErrorSums& sums : errors.sums) count += sums.count;
  double mean = 0;
  for (std::size_t s = 0; s < errors.sums.size(); ++s) {
    const ErrorSums& sums = errors.sums[s];
    if (sums.count > 0) mean += sums.count / count * series_mean(sums, errors.units[s]);
  }
  return mean;
}

double Loss(const Errors& errors) {
  return OverTargets(errors, [](ErrorSums sums, ErrorUnits) { return sums.loss / sums.count; });
}

// It works in the largest of the series' units, whose square might overflow.
double Rmse(const Errors& errors) {
  const double largest = std::ranges::max(errors.units, {}, &ErrorUnits::model).model;
  return largest * std::sqrt(OverTargets(errors, [&](ErrorSums sums, ErrorUnits units) {
           return sums.loss / sums.count * (units.model / largest) * (units.model / largest);
         }));
}

double Mae(const Errors& errors) {
  return OverTargets(errors, [](ErrorSums sums, ErrorUnits units) {
    return sums.absolute / sums.count * units.model;
  });
}

double Accuracy(const Errors& errors) {
  return OverTargets(errors, [](ErrorSums sums, ErrorUnits) { return sums.correct / sums.count; });
}

double Perplexity(const Errors& errors) { return Exp(Loss(errors)); }

constexpr auto kMeasures = std::to_array<Measure>({
    {.name = "loss", .label = "loss", .of = Loss},
    {.name = "rmse", .label = "RMSE", .tasks = {kForecast}, .of = Rmse},
    {.name = "mae", .label = "MAE", .tasks = {kForecast}, .of = Mae},
    {.name = "accuracy",
     .label = "accuracy",
     .tasks = {kClassify, kLabel, kImage},
     .higher_is_better = true,
     .of = Accuracy},
    {.name = "perplexity", .label = "perplexity", .tasks = {kLanguage}, .of = Perplexity},
});

}  // namespace

std::string Measure::On(Part part) const {
  return Concat(part == Part::kTest ? "test_" : "val_", name);
}

std::vector<Measure> MeasuresOf(Task task) {
  std::vector<Measure> measures;
  std::ranges::copy_if(kMeasures, std::back_inserter(measures),
                       [task](const Measure& measure) { return measure.tasks.contains(task); });
  return measures;
}

bool IsHigherBetter(std::string_view metric) {
  const auto* found =
      std::ranges::find(kMeasures, metric.substr(metric.find('_') + 1), &Measure::name);
  return found != kMeasures.end() && found->higher_is_better;
}

Metrics Summarise(Task task, Part part, const Errors& errors) {
  Metrics metrics;
  if (std::ranges::all_of(errors.sums, [](ErrorSums sums) { return sums.count == 0; }))
    return metrics;
  for (const Measure& measure : MeasuresOf(task)) metrics[measure.On(part)] = measure.of(errors);
  return metrics;
}

}  // namespace trawl
