#include "ingest/specs/default_spec.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <set>
#include <span>
#include <vector>

#include "common/model/cost.h"
#include "common/preprocessing/effects/effects.h"
#include "common/preprocessing/profile.h"
#include "common/spec/final_share.h"
#include "ingest/specs/data_section.h"
#include "ingest/specs/default_split.h"

namespace trawl::ingest {
namespace {

// The TrainingCost that one core of a recent server gets through in a second, scoring included.
constexpr double kCostPerSecond = 60e9;
// With no budget, the grid is sized to take kGridTime, and is stopped at kLongestGrid on a machine
// that is slower than expected. The final training takes no longer than the grid.
constexpr Seconds kGridTime(40);
constexpr Seconds kLongestGrid(70);
// A budget's runs are sized for a fast core, since a slower one only cuts them short.
constexpr double kFastCostPerSecond = 140e9;
// With fewer training windows than this, a model is small, and may do no better than a linear map.
constexpr Index kManyWindows = 20'000;
// A long run is cut into about this many epochs, between which it can be stopped.
constexpr Index kUsualEpochs = 12;
constexpr Index kFewestEpochWindows = 2000;

// What the recurrent layers read in a step: a season, or more if the horizon is far longer.
Index SegmentFor(const Dataset& dataset) {
  const Index season = dataset.season;
  return std::max<Index>(season * std::max<Index>(dataset.horizon / (4 * season), 1),
                         season == 1 ? 4 : 1);
}

// The longest windows that leave a typical series a third of its training rows to start windows
// from; with fewer, a model learns the dates by heart. Even a short series gets eight segments,
// since padding costs little, and the linear map needs that many to average a season's shape.
std::vector<Index> WindowsFor(const Dataset& dataset, Index segment) {
  constexpr Index kUsualMostRows = 512;
  constexpr Index kMostLinearWeights = 1'000'000;
  const Index training_rows = TypicalLength(dataset) * dataset.split.train / dataset.rows();
  const Index fitting = std::max(std::min(training_rows * 2 / 3, kUsualMostRows), 8 * segment);
  const Index affordable = kMostLinearWeights / dataset.horizon / std::ssize(dataset.columns);
  std::vector<Index> windows;
  for (const Index segments : {21, 14, 8, 6, 4, 2, 1}) {
    const Index window = segments * segment;
    const bool needed = segments == 1 && windows.empty();
    const bool wanted = segments >= 4 ? windows.size() < 3 : windows.empty();
    if (needed || (wanted && window <= std::min(fitting, affordable)))
      windows.insert(windows.begin(), window);
  }
  return windows;
}

// The median of a series that is mostly zeros is zero, so its mean is forecast instead. A linear
// map would only repeat its noise.
bool IsSparse(const Dataset& dataset, const DatasetProfile& profile) {
  return !dataset.pooled && profile.models_intermittent;
}

// Runs with the calendar would repeat the others, unless the training rows show an effect of it.
bool TriesCalendar(const Dataset& dataset, const DatasetProfile& profile) {
  return !dataset.times.empty() &&
         Effects(dataset, profile, /*with_calendar=*/true).uses_calendar();
}

// The model that the sweep varies, with its longest window.
Recipe RecipeFor(const Dataset& dataset, Index segment, Index window) {
  const DatasetShape shape = dataset.shape();
  const Index most_history =
      std::max(shape.longest, dataset.groups.empty() ? shape.split.train : 0) - dataset.horizon;
  Recipe recipe{.model = {.input = {.width = shape.columns, .segment = segment},
                          .body = {.cell = Cell::kGru},
                          .head = {.outputs = dataset.horizon,
                                   .loss = Loss::kQuantile,
                                   .linear_rows = window}},
                .window = window,
                .min_history = std::max<Index>(std::min(2 * segment, most_history / 2), 1)};
  const Index windows = shape.Windows(Part::kTrain, recipe.history());
  const auto by_size = [windows](Index small, Index middle, Index large) {
    if (windows < 1000) return small;
    return windows < kManyWindows ? middle : large;
  };
  recipe.model.body.layers = {{.units = by_size(16, 32, 64)}};
  recipe.batch_size = by_size(32, 64, 128);
  return recipe;
}

// Returns the mean cost of training on one window in a recurrent run.
double MeanCost(Recipe recipe, std::span<const Index> windows) {
  double sum = 0;
  for (const Index window : windows) {
    recipe.window = recipe.model.head.linear_rows = window;
    sum += TrainingCost(recipe);
  }
  return sum / static_cast<double>(windows.size());
}

// Returns the windows in an epoch of a run that can afford to visit `affordable` of them.
Index EpochWindowsFor(Index all, double affordable, Index fewest = 0) {
  const auto usual = static_cast<Index>(std::min(affordable, 1e9)) / kUsualEpochs;
  return std::min(std::max(std::max(usual, fewest) / 1000 * 1000, kFewestEpochWindows), all);
}

// The running average of the weights reaches back about an epoch.
const char* AveragingFor(Index epoch_steps) {
  if (epoch_steps >= 300) return "0.998";
  return epoch_steps < 30 ? "0.9" : "0.99";
}

std::string ValuesText(std::span<const Index> values) {
  return values.size() == 1 ? fmt::format("{}", values[0])
                            : fmt::format("[{}]", fmt::join(values, ", "));
}

// What differs between a grid and a search.
struct Exploration {
  Seconds max_duration{};
  Index ensemble = 0;
  std::vector<Index> segments;
  Index batch_size = 0;
  std::string layers;      // The parameter's values, for a model that has a linear map.
  std::string keys;        // Further lines of the spec.
  std::string parameters;  // Further lines under `parameters`.
};

Exploration GridFor(const Recipe& recipe, std::span<const Index> windows, Index all, Index cores,
                    bool tries_calendar) {
  constexpr Index kMostEpochs = 30;
  constexpr Index kMostCores = 8;
  constexpr Index kMostMembers = 6;
  const Index settings = std::ssize(windows) * (tries_calendar ? 2 : 1);
  double affordable = kCostPerSecond * kGridTime.count() *
                      static_cast<double>(std::min(cores, kMostCores)) / MeanCost(recipe, windows) /
                      static_cast<double>(settings);
  // Little data may support no more than the map that was fitted to it, so a gentle rate is tried
  // too.
  const bool two_rates =
      affordable >= static_cast<double>(2 * kUsualEpochs * all) || cores > 2 * settings;
  if (two_rates) affordable /= 2;
  const Index each = EpochWindowsFor(all, affordable);
  const Index epochs =
      std::clamp<Index>(std::llround(affordable / static_cast<double>(each)), 1, kMostEpochs);
  // A run that is stopped early still leaves a trial.
  const std::set<Index> counts{1, DivideUp(epochs, 3), epochs};
  return {.max_duration = kLongestGrid,
          // The better half of the runs are averaged.
          .ensemble = std::min<Index>(settings * (two_rates ? 2 : 1), kMostMembers),
          .segments = {recipe.model.input.segment},
          .batch_size = recipe.batch_size,
          .layers = "[0, 1]",
          .parameters = fmt::format(
              "  neurons: {}\n  learning_rate: {}\n  averaging: {}\n{}  epochs: [{}]\n",
              recipe.model.body.layers.front().units, two_rates ? "[0.0001, 0.003]" : "0.003",
              AveragingFor(each / recipe.batch_size),
              each < all ? fmt::format("  windows_per_epoch: {}\n", each) : "",
              fmt::join(counts, ", "))};
}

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
  double Cost(Recipe recipe, std::span<const Index> windows) const {
    double sum = 0;
    for (const Index segment : segments) {
      for (const Index width : units) {
        for (const Index hidden : dense) {
          recipe.model.input.segment = segment;
          recipe.model.body.layers.front().units = width;
          recipe.model.head.dense = hidden;
          sum += MeanCost(recipe, windows);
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

// Time goes first to longer runs, and then to more of them and to wider models. Settings are drawn
// at random from narrow ranges and many runs are averaged, since one validation part is too noisy
// to single out a winner.
Exploration SearchFor(Recipe recipe, std::span<const Index> windows, const DatasetShape& shape,
                      Seconds search, Index cores) {
  constexpr Index kMostMembers = 24;
  constexpr Index kMostEpochs = 60;
  // Time is ample if a run could visit each window this many times.
  constexpr double kAmplePasses = 10;
  // A run with fewer steps than this learns more from smaller batches.
  constexpr double kFewSteps = 6000;
  constexpr Index kSmallBatch = 64;
  // A validation part with this many whole horizons can choose among more runs.
  constexpr Index kManyHorizons = 200;

  // Each core trains this many of the final forecast's members in turn: one if the forecast has ten
  // seconds, two if it has forty, and four if it has five minutes.
  const Seconds final_time = kFinalShare * search;
  const double turns = std::clamp(std::round(std::cbrt(final_time / Seconds(5))), 1.0,
                                  static_cast<double>(DivideUp(kMostMembers, cores)));
  const double work = kFastCostPerSecond * final_time.count() / turns;

  const Index all = std::max<Index>(shape.Windows(Part::kTrain, recipe.history()), 1);
  const double first_cost = SizesFor(recipe, all, /*ample=*/false).Cost(recipe, windows);
  const bool ample = work / first_cost >= kAmplePasses * static_cast<double>(all);
  if (work / first_cost < kFewSteps * static_cast<double>(recipe.batch_size))
    recipe.batch_size = std::min(recipe.batch_size, kSmallBatch);
  const ModelSizes sizes = SizesFor(recipe, all, ample);
  const double affordable = std::min(work / sizes.Cost(recipe, windows), 1e12);

  // Scoring a window costs a third as much as training on it. An epoch is long enough to outweigh
  // its scoring, unless a slow core might then finish none.
  const Index held_out = shape.Windows(Part::kValidation, 1) + shape.Windows(Part::kTest, 1);
  const Index each =
      EpochWindowsFor(all, affordable, std::min(held_out, static_cast<Index>(affordable / 6)));
  const Index epochs =
      std::clamp<Index>(static_cast<Index>(affordable) / (each + (held_out / 3)), 1, kMostEpochs);
  // A run that the time limit cuts off still leaves a trial.
  const std::set<Index> counts{1, DivideUp(epochs, 4), DivideUp(epochs, 2), DivideUp(3 * epochs, 4),
                               epochs};
  // The more often a run sees each window, the gentler the rate that may suit it.
  const double passes = static_cast<double>(epochs * each) / static_cast<double>(all);
  const double least_rate = std::clamp(std::floor(80 / passes), 1.0, 20.0) / 10'000;
  const bool can_choose = shape.split.validation >= kManyHorizons * shape.horizon;

  // The final forecast has more windows, so `windows_per_epoch` keeps its epochs as short.
  return {.max_duration = search,
          .ensemble = kMostMembers,
          .segments = sizes.segments,
          .batch_size = recipe.batch_size,
          .layers = ample ? "{values: [0, 1], probabilities: [0.3, 0.7]}" : "1",
          .keys = fmt::format("keep: {}\nmethod: random\nrun_cap: {}\n", kMostMembers,
                              (can_choose ? 8 : 2) * kMostMembers),
          .parameters =
              fmt::format(R"(  neurons: {}
  dense: {}
{}  learning_rate: {{min: {}, max: 0.004, distribution: log_uniform_values}}
  averaging: {}
  windows_per_epoch: {}
  epochs: [{}]
)",
                          ValuesText(sizes.units), ValuesText(sizes.dense),
                          ample ? "  dropout: [0, 0.2]\n" : "", least_rate,
                          AveragingFor(each / recipe.batch_size), each, fmt::join(counts, ", "))};
}

}  // namespace

std::string DefaultSpecText(const DataRequest& request, const Dataset& dataset,
                            const DefaultSweepOptions& options) {
  const Index segment = SegmentFor(dataset);
  const DatasetProfile profile(dataset);
  const bool tries_calendar = TriesCalendar(dataset, profile);
  std::vector<Index> windows = WindowsFor(dataset, segment);
  // The calendar doubles a grid, so its shortest window makes room.
  if (tries_calendar && !options.budget && windows.size() > 2) windows.erase(windows.begin());
  const Recipe recipe = RecipeFor(dataset, segment, windows.back());
  const Index all = std::max<Index>(dataset.shape().Windows(Part::kTrain, recipe.history()), 1);
  Exploration exploration = options.budget
                                ? SearchFor(recipe, windows, dataset.shape(),
                                            SearchTimeOf(*options.budget, dataset), options.cores)
                                : GridFor(recipe, windows, all, options.cores, tries_calendar);
  // A short search has few runs, whose draws could all miss the calendar.
  if (options.budget && tries_calendar)
    exploration.keys += "start_with: [{calendar: true}, {calendar: false}]\n";
  if (options.seed != 0) exploration.keys += fmt::format("seed: {}\n", options.seed);
  const bool sparse = IsSparse(dataset, profile);

  return fmt::format(R"(data:
{}max_duration: {}s
metric: {}
ensemble: {}
{}parameters:
  cell: gru
  window: [{}]
  min_history: {}
  segment: {}
  linear: {}
  scaling: {}
  anchor: none
  loss: {}
  batch_size: {}
  clip_norm: 1
  layers: {}
{}{}  patience: 4
)",
                     WriteData(request), FormatNumber(exploration.max_duration.count()),
                     sparse ? "val_loss" : "val_mase", exploration.ensemble, exploration.keys,
                     fmt::join(windows, ", "), recipe.min_history, ValuesText(exploration.segments),
                     !sparse, sparse ? "series" : "window", sparse ? "mse" : "quantile",
                     exploration.batch_size, sparse ? "1" : exploration.layers,
                     tries_calendar ? "  calendar: [false, true]\n" : "", exploration.parameters);
}

}  // namespace trawl::ingest
