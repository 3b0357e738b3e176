#pragma once

#include <string_view>
#include <vector>

#include "common/dataset/corpus.h"
#include "common/dataset/dataset.h"
#include "common/dataset/training_data.h"
#include "common/model/recipe.h"
#include "trawl/v1/client.pb.h"

namespace trawl::cli {

// A completed trial, with all that it takes to use it.
struct TrainedModel {
  // Throws BadInput if the data set or the weights are damaged, or not the trial's.
  TrainedModel(const v1::GetTrialResponse& found, std::string_view dataset_bytes,
               std::string_view weights_bytes);

  Task task() const { return shape.task; }
  // The test part, or the validation part if there is none. A refit has neither.
  Part HeldOutPart() const { return shape.split.test > 0 ? Part::kTest : Part::kValidation; }

  v1::Sweep sweep;
  v1::Trial trial;
  // What it was trained, validated and tested on: the first if it forecasts, or else the second.
  Dataset dataset;
  Corpus corpus;
  DatasetShape shape;
  std::vector<Scale> scales;  // Of each column. The model sees (value - mean) / divisor.
  Recipe recipe;
  std::vector<float> weights;  // In the recipe's WeightsLayout.
};

// A trial's parameters, less `epochs`.
v1::Point PointOf(const v1::Trial& trial);

// The sweep of that one trial. On the same data and the native engine, it ends with the same bits.
v1::Spec SpecOf(const v1::Trial& trial, v1::Spec parent);

}  // namespace trawl::cli
