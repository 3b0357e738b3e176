#pragma once

#include <optional>
#include <span>
#include <vector>

#include "worker/engines/native/forecast_loss.h"
#include "worker/engines/native/head.h"
#include "worker/engines/native/linear_path.h"
#include "worker/engines/native/replica.h"
#include "worker/engines/native/scaled_windows.h"
#include "worker/engines/native/stack.h"

namespace trawl::native {

// The replica of a forecast: recurrent layers over a window's segments, a linear map, or their sum.
class Forecaster final : public Replica {
 public:
  Forecaster(const Parameters& parameters, const Partition& partition, const TrainingData& data);

  double Train(Bundle bundle, Index step, Index terms, const Buffer& gradient) override;
  void Predict(Bundle bundle, std::span<float> forecasts) override;

 private:
  // The recurrent layers and the dense ones on top of them.
  struct Network {
    Network(const Parameters& parameters, const Partition& partition);

    std::vector<Sequence> sequences;  // The bundle, with its lengths counted in segments.
    Packing packing;
    Stack stack;
    Head head;
  };

  // Forward and Recur return the outputs, each in its window's frame.
  Matrix Forward(Bundle bundle, std::optional<Index> step);
  Matrix Recur(Network& network, Bundle bundle, std::optional<Index> step) const;

  const Architecture& model_;
  ScaledWindows windows_;
  ForecastLoss loss_;
  std::optional<Network> network_;
  std::optional<LinearPath> linear_;
  OwnedMatrix bare_outputs_;  // The outputs of a model with no network.
};

}  // namespace trawl::native
