#pragma once

#include <span>
#include <vector>

#include "common/base/integers.h"

namespace trawl {

// The training rows of one series' target, oldest first. The caller owns them.
struct TrainingSeries {
  // Finite, and z-scored by series.
  std::span<const float> values;
  // Empty, or 0 at each gap. The value at a gap is filled forward, and is never a target.
  std::span<const float> known;
  // One over the series' seasonal-naive mean absolute error, in the units of `values`. A series
  // whose weight is not positive and finite is left out.
  float weight = 1;
};

// The model forecasts shift + scale * (((window - shift) / scale) . kernel + bias).
struct LinearProblem {
  std::span<const TrainingSeries> series;
  // These three are counts of rows, and at least 1.
  Index window = 1;
  Index horizon = 1;
  Index season = 1;
  // The real rows that a training window needs. The rest is padded in front by repeating the
  // series' first season, or its first value if the window has less than a season of real rows.
  Index least_rows = 1;
  // If true, the shift is the window's last value.
  bool anchored = false;
  // If true, the scale is the window's population deviation, and the shift is the window's mean
  // unless `anchored` is set. Otherwise the scale is 1, and the shift is 0 unless `anchored` is
  // set.
  bool scales_windows = false;
};

struct LinearMap {
  std::vector<float> kernel;  // [window][horizon], the oldest row first.
  std::vector<float> bias;    // [horizon]
};

}  // namespace trawl
