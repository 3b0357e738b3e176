#pragma once

#include <vector>

#include "common/data/dataset.h"
#include "common/model/recipe.h"

namespace trawl::ingest {

// With fewer training windows than this, a model is small, and may do no better than a linear map.
inline constexpr Index kManyWindows = 20'000;

// The model that suits a data set, which the default sweep varies.
struct DefaultModel {
  Recipe recipe;               // It has the longest of the `windows`.
  std::vector<Index> windows;  // The lengths to try, ascending.
  Index training_windows = 0;  // At least 1.
  // Most series are mostly zeros, so their median is zero and their mean is forecast instead. A
  // linear map would only repeat their noise.
  bool sparse = false;
  // The training rows show an effect of the calendar, without which a run that has the calendar
  // would only repeat one that does not.
  bool tries_calendar = false;

  // Returns the mean TrainingCost of a window in a recurrent run, over the `windows`.
  double MeanCost() const;
};

// The data set's season and split must be set.
DefaultModel DefaultModelFor(const Dataset& dataset);

}  // namespace trawl::ingest
