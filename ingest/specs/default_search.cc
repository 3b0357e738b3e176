#include "ingest/specs/default_search.h"

#include <algorithm>
#include <cmath>
#include <vector>

#include "common/spec/final_share.h"

namespace trawl::ingest {
namespace {

// Returns what is left of a budget for the search, after the final forecast's share and the time
// that a slow core takes to read the data and to start the programs.
Seconds SearchTimeOf(Seconds budget, const Dataset& dataset) {
  constexpr Seconds kStartTime(0.6);
  constexpr Seconds kTimePerValue(4e-6);
  constexpr Seconds kLeastTime(1);
  // The rest is a margin for the final forecast, whose time is only predicted.
  constexpr double kUsedShare = 0.97;
  const Seconds fixed = kStartTime + (kTimePerValue * static_cast<double>(dataset.values.size()));
  const Seconds search = kUsedShare * (budget - std::min(fixed, budget / 2)) / (1 + kFinalShare);
  return std::max(Seconds(std::floor(search.count() * 10) / 10), kLeastTime);
}

// The sizes among which a search draws its recurrent models.
struct ModelSizes {
  std::vector<Index> segments;
  std::vector<Index> units;
  std::vector<Index> dense;

  // Returns the mean cost of training on one window.
  double Cost(DefaultModel model) const {
    Recipe& recipe = model.recipe;
    double sum = 0;
    for (const Index segment : segments) {
      for (const Index width : units) {
        for (const Index hidden : dense) {
          recipe.model.input.segment = segment;
          recipe.model.body.layers.front().units = width;
          recipe.model.head.dense = hidden;
          sum += model.MeanCost();
        }
      }
    }
    return sum / static_cast<double>(segments.size() * units.size() * dense.size());
  }
};

// A hidden layer in the head buys more accuracy for its cost than recurrent units or steps do. So
// a run that is short of time has that layer, and reads a long window in half as many steps. With
// ample time, the models also differ in size, which makes their average better.
ModelSizes SizesFor(const Recipe& recipe, Index all, bool ample) {
  constexpr Index kManySteps = 12;
  constexpr Index kMostHeadWeights = 2'000'000;
  const Index segment = recipe.model.input.segment;
  const Index units = recipe.model.body.layers.front().units;
  ModelSizes sizes{.segments = {segment}, .units = {units}, .dense = {4 * units}};
  if (recipe.steps() > kManySteps) {
    if (!ample) sizes.segments.clear();
    sizes.segments.push_back(2 * segment);
  }
  if (ample) {
    sizes.units.push_back(2 * units);
    sizes.dense.push_back(all < kManyWindows ? 0 : 8 * units);
  }
  std::erase_if(sizes.dense, [&](Index hidden) {
    return hidden * recipe.model.head.width() > kMostHeadWeights;
  });
  if (sizes.dense.empty()) sizes.dense = {0};
  return sizes;
}

}  // namespace

Exploration SearchFor(DefaultModel model, const Dataset& dataset, Seconds budget, Index cores) {
  // Runs are sized for a fast core, since a slower one only cuts them short.
  constexpr double kFastCostPerSecond = 140e9;
  constexpr Index kMostMembers = 24;
  constexpr Index kMostEpochs = 60;
  // Time is ample if a run could visit each window this many times.
  constexpr double kAmplePasses = 10;
  // A run with fewer steps than this learns more from smaller batches.
  constexpr double kFewSteps = 6000;
  constexpr Index kSmallBatch = 64;
  // A validation part with this many whole horizons can choose among more runs.
  constexpr Index kManyHorizons = 200;

  const Seconds search = SearchTimeOf(budget, dataset);
  // Each core trains this many of the final forecast's members in turn: one if the forecast has ten
  // seconds, two if it has forty, and four if it has five minutes.
  const Seconds final_time = kFinalShare * search;
  const double turns = std::clamp(std::round(std::cbrt(final_time / Seconds(5))), 1.0,
                                  static_cast<double>(DivideUp(kMostMembers, cores)));
  const double work = kFastCostPerSecond * final_time.count() / turns;

  Recipe& recipe = model.recipe;
  const Index all = model.training_windows;
  const double first_cost = SizesFor(recipe, all, /*ample=*/false).Cost(model);
  const bool ample = work / first_cost >= kAmplePasses * static_cast<double>(all);
  const bool few_steps = work / first_cost < kFewSteps * static_cast<double>(recipe.batch_size);
  if (few_steps) recipe.batch_size = std::min(recipe.batch_size, kSmallBatch);
  const ModelSizes sizes = SizesFor(recipe, all, ample);
  const double affordable = std::min(work / sizes.Cost(model), 1e12);

  // Scoring a window costs a third as much as training on it. An epoch is long enough to outweigh
  // its scoring, unless a slow core might then finish none.
  const DatasetShape shape = dataset.shape();
  const Index held_out = shape.Windows(Part::kValidation, 1) + shape.Windows(Part::kTest, 1);
  const Index each =
      EpochWindowsFor(all, affordable, std::min(held_out, static_cast<Index>(affordable / 6)));
  const Index epochs =
      std::clamp<Index>(static_cast<Index>(affordable) / (each + (held_out / 3)), 1, kMostEpochs);
  // The more often a run sees each window, the gentler the rate that may suit it.
  const double passes = static_cast<double>(epochs * each) / static_cast<double>(all);
  const double least_rate = std::clamp(std::floor(80 / passes), 1.0, 20.0) / 10'000;
  const bool can_choose = shape.split.validation >= kManyHorizons * shape.horizon;

  return {.random_runs = (can_choose ? 8 : 2) * kMostMembers,
          .max_duration = search,
          .ensemble = kMostMembers,
          .windows = model.windows,
          .segments = sizes.segments,
          .batch_size = recipe.batch_size,
          .tries_linear_alone = ample,
          .units = sizes.units,
          .dense = sizes.dense,
          .tries_dropout = ample,
          .learning_rates = {least_rate, 0.004},
          .averaging = AveragingFor(each / recipe.batch_size),
          // The final forecast has more windows, and this keeps its epochs as short.
          .windows_per_epoch = each,
          // A run that the time limit cuts off still leaves a trial.
          .epochs = {1, DivideUp(epochs, 4), DivideUp(epochs, 2), DivideUp(3 * epochs, 4), epochs}};
}

}  // namespace trawl::ingest
