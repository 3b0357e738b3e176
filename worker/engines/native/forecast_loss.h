#pragma once

#include <vector>

#include "worker/engines/native/scaled_windows.h"

namespace trawl::native {

// The loss of one window's forecast, and its gradient. The head and the data must outlive it.
class ForecastLoss {
 public:
  ForecastLoss(const Architecture::Head& head, const TrainingData& data);

  // Replaces the window's outputs with `share` times their gradient, and returns the sum of their
  // losses. A step whose target is unknown has neither.
  float Backward(const Window& window, ScaledWindows::Frame frame, float share, float* outputs);

 private:
  const Architecture::Head& head_;
  const TrainingData& data_;
  // One for each step of the horizon, so that the loops over the outputs can be vectorised.
  std::vector<float> targets_;
  std::vector<float> weights_;
  std::vector<float> losses_;
};

}  // namespace trawl::native
