#include "worker/engines/native/forecast_loss.h"

#include "worker/engines/native/interleaved_sum.h"

namespace trawl::native {

ForecastLoss::ForecastLoss(const Architecture::Head& head, const TrainingData& data)
    : head_(head),
      data_(data),
      targets_(head.outputs),
      weights_(head.outputs),
      losses_(head.outputs) {}

float ForecastLoss::Backward(const Window& window, ScaledWindows::Frame frame, float share,
                             float* outputs) {
  const Index horizon = head_.outputs;
  const float weight = head_.loss == Loss::kMse ? 1 : window.weight;
  for (Index j = 0; j < horizon; ++j) {
    targets_[j] = *data_.row(window.origin + j) - frame.shift;
    weights_[j] = data_.known(window.origin + j) ? weight : 0;
    losses_[j] = 0;
  }
  for (Index q = 0; q < head_.quantiles(); ++q, outputs += horizon) {
    // `slope` gives the loss's derivative at an error. The loss is error · slope / power.
    const auto back = [&](float power, const auto& slope) {
      for (Index j = 0; j < horizon; ++j) {
        const float error = (outputs[j] * frame.scale) - targets_[j];
        const float derivative = weights_[j] * slope(error);
        losses_[j] += error * derivative / power;
        outputs[j] = share * derivative * frame.scale;
      }
    };
    const auto sign = [](float x) { return static_cast<float>(int{x > 0} - int{x < 0}); };
    const float tilt = 0.5F - kQuantiles[q];
    switch (head_.loss) {
      case Loss::kMse: back(2, [](float error) { return 2 * error; }); break;
      case Loss::kMae: back(1, sign); break;
      case Loss::kQuantile:
        back(1, [&](float error) { return (0.5F * sign(error)) + tilt; });
        break;
    }
  }
  return InterleavedSum(horizon, [&](Index j) { return losses_[j]; });
}

}  // namespace trawl::native
