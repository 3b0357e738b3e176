#include "ingest/specs/default_model.h"

#include <algorithm>

#include "common/model/cost.h"
#include "common/preprocessing/effects/effects.h"
#include "common/preprocessing/profile.h"
#include "ingest/specs/default_split.h"

namespace trawl::ingest {
namespace {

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

}  // namespace

double DefaultModel::MeanCost() const {
  Recipe varied = recipe;
  double sum = 0;
  for (const Index window : windows) {
    varied.window = varied.model.head.linear_rows = window;
    sum += TrainingCost(varied);
  }
  return sum / static_cast<double>(windows.size());
}

DefaultModel DefaultModelFor(const Dataset& dataset) {
  const Index segment = SegmentFor(dataset);
  const std::vector<Index> windows = WindowsFor(dataset, segment);
  const Recipe recipe = RecipeFor(dataset, segment, windows.back());
  const DatasetProfile profile(dataset);
  return {.recipe = recipe,
          .windows = windows,
          .training_windows =
              std::max<Index>(dataset.shape().Windows(Part::kTrain, recipe.history()), 1),
          .sparse = !dataset.pooled && profile.models_intermittent,
          .tries_calendar = !dataset.times.empty() &&
                            Effects(dataset, profile, /*with_calendar=*/true).uses_calendar()};
}

}  // namespace trawl::ingest
