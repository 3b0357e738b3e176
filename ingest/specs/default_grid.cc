#include "ingest/specs/default_grid.h"

#include <algorithm>
#include <cmath>

namespace trawl::ingest {

Exploration GridFor(DefaultModel model, Index cores) {
  // The TrainingCost that one core of a recent server gets through in a second, scoring included.
  constexpr double kCostPerSecond = 60e9;
  // The grid is sized to take kGridTime, and is stopped at kLongestGrid on a machine that is slower
  // than expected. The final training takes no longer than the grid.
  constexpr Seconds kGridTime(40);
  constexpr Seconds kLongestGrid(70);
  constexpr Index kMostEpochs = 30;
  constexpr Index kMostCores = 8;
  constexpr Index kMostMembers = 6;

  // The calendar doubles a grid, so its shortest window makes room.
  if (model.tries_calendar && model.windows.size() > 2) model.windows.erase(model.windows.begin());
  const Recipe& recipe = model.recipe;
  const Index all = model.training_windows;
  const Index settings = std::ssize(model.windows) * (model.tries_calendar ? 2 : 1);
  double affordable = kCostPerSecond * kGridTime.count() *
                      static_cast<double>(std::min(cores, kMostCores)) / model.MeanCost() /
                      static_cast<double>(settings);
  // Little data may support no more than the map that was fitted to it, so a gentle rate is tried
  // too.
  const bool two_rates =
      affordable >= static_cast<double>(2 * kUsualEpochs * all) || cores > 2 * settings;
  if (two_rates) affordable /= 2;
  const Index each = EpochWindowsFor(all, affordable);
  const Index epochs =
      std::clamp<Index>(std::llround(affordable / static_cast<double>(each)), 1, kMostEpochs);
  return {.max_duration = kLongestGrid,
          // The better half of the runs are averaged.
          .ensemble = std::min<Index>(settings * (two_rates ? 2 : 1), kMostMembers),
          .windows = model.windows,
          .segments = {recipe.model.input.segment},
          .batch_size = recipe.batch_size,
          .tries_linear_alone = true,
          .units = {recipe.model.body.layers.front().units},
          .learning_rates = two_rates ? std::vector{0.0001, 0.003} : std::vector{0.003},
          .averaging = AveragingFor(each / recipe.batch_size),
          .windows_per_epoch = each < all ? std::optional(each) : std::nullopt,
          // A run that is stopped early still leaves a trial.
          .epochs = {1, DivideUp(epochs, 3), epochs}};
}

}  // namespace trawl::ingest
