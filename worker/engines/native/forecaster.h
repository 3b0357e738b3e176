#pragma once

#include <optional>
#include <span>

#include "worker/engines/native/head.h"
#include "worker/engines/native/seat.h"
#include "worker/engines/native/stack.h"

namespace trawl::native {

// The seat of a forecast, whose loss is the mean squared error.
class Forecaster final : public Seat {
 public:
  Forecaster(const Parameters& parameters, const Partition& partition, const TrainingData& data);

  double Train(Bundle bundle, Index step, Index terms, const Buffer& gradient) override;
  void Predict(Bundle bundle, std::span<float> forecasts) override;

 private:
  // Returns the forecasts, less their anchors.
  Matrix Forward(Bundle bundle, std::optional<Index> step);
  float AnchorOf(const Window& window) const;

  const Architecture& model_;
  const TrainingData& data_;
  Packing packing_;
  Stack stack_;
  Head head_;
};

}  // namespace trawl::native
