#pragma once

#include <span>
#include <vector>

#include "common/dataset/dataset.h"
#include "common/dataset/training_data.h"

namespace trawl {

// Fitted on the training rows alone, and for the target on those that are no gaps.
Scale FitScale(const Dataset& dataset, Index column);
std::vector<Scale> FitScales(const Dataset& dataset);

// A data set, for forecasting. An item is a window's origin, and the baseline repeats its last
// value. The loss is in z-scored units, and the other measures are in the user's.
class Series final : public TrainingData {
 public:
  // Throws BadInput if the target is constant or is missing throughout a part, or if a value is too
  // large to train on.
  explicit Series(const Dataset& dataset);
  // For forecasting from new rows, in the units that a model was trained in.
  Series(const Dataset& dataset, std::span<const Scale> scales);

  float target(Index index) const { return *row(index); }

  // How many of these windows' targets are known, in whole windows' worth.
  double KnownWindows(Part part, Index window) const;

  void List(Part part, Index window, std::vector<Index>& items) const override;
  Window WindowOf(Index item, Index window) const override {
    return {.origin = item, .steps = window};
  }
  double TrainingTargets(Index window) const override { return KnownWindows(Part::kTrain, window); }
  void Score(const Window& window, std::span<const float> outputs, ErrorSums& sums) const override;
  ErrorSums ScoreBaseline(Part part) const override;
  ErrorUnits units() const override { return {.model = scales_[0].deviation}; }

 private:
  std::vector<Group> groups_;
};

}  // namespace trawl
