#pragma once

#include <vector>

#include "cli/model/forecasts.h"

namespace trawl::cli {

// Prediction intervals, calibrated on a model's errors over its validation and test parts.
//
// Each error is divided by how uncertain its window looked beforehand, and by how errors grow with
// the step. The sizes that remain are pooled over all series and steps, and an interval's
// half-width is their quantile, multiplied back.
class Calibration {
 public:
  // Throws BadInput if the model has no held-out rows, and otherwise as Infer does.
  explicit Calibration(const TrainedModel& held_out);

  // [horizon]: how far to each side of a window's forecast the actual value lies with a probability
  // of `level`, which is between 0 and 1. The forecasts are from `rows`, by a model of the same
  // settings as the one that was held out.
  std::vector<double> HalfWidths(const Dataset& rows, const Forecasts& forecasts, Index window,
                                 double level) const;

 private:
  // [horizon]
  std::vector<double> Uncertainty(const Dataset& rows, const Forecasts& forecasts,
                                  Index window) const;

  Index season_;
  double independent_windows_ = 0;
  std::vector<double> growth_;  // [horizon]
  std::vector<double> sizes_;   // Ascending.
};

}  // namespace trawl::cli
