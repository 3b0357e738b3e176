#pragma once

#include "worker/training/linear_problem.h"

namespace trawl {

// Returns the starting weights of a model's linear map: an average of exponential smoothers, which
// ridge regression corrects as far as held-out windows show that it helps. Short series therefore
// get the smoothers' forecast, and long ones the regression's. If no window has a known target, the
// map repeats the last season, or the last value if the window is shorter than a season.
//
// The bias is zero: a fitted one would continue the training rows' trend after that trend has
// turned, whereas the kernel reads the trend from each window.
//
// The work is bounded by sampling windows and by giving no weight to rows far in the past. The
// result has the same bits on every machine.
LinearMap FitLinearMap(const LinearProblem& problem);

}  // namespace trawl
