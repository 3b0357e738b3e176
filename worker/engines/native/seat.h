#pragma once

#include <span>

#include "worker/engines/native/packing.h"

namespace trawl::native {

// One thread's way through the whole model, a bundle at a time: from the data to the loss.
class Seat {
 public:
  virtual ~Seat() = default;

  // Adds the bundle's share of a batch's gradient to `gradient`, and returns the sum of its losses.
  // The batch has `terms` of those: one for each window, or for each step if they are all scored.
  virtual double Train(Bundle bundle, Index step, Index terms, const Buffer& gradient) = 0;

  // Writes the bundle's share of what Engine::Predict gives.
  virtual void Predict(Bundle bundle, std::span<float> outputs) = 0;
};

}  // namespace trawl::native
