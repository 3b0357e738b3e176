#include "worker/engines/native/forecaster.h"

namespace trawl::native {

Forecaster::Forecaster(const Parameters& parameters, const Partition& partition,
                       const TrainingData& data)
    : model_(parameters.recipe().model),
      data_(data),
      packing_(parameters.recipe().window),
      stack_(parameters, partition),
      head_(parameters, partition.bundle_rows) {}

float Forecaster::AnchorOf(const Window& window) const {
  return model_.input.anchor == Anchor::kLast ? *data_.row(window.origin - 1) : 0;
}

Matrix Forecaster::Forward(Bundle bundle, std::optional<Index> step) {
  packing_.Reset(bundle);
  const Matrix input = stack_.input();
  for (Index r = 0; r < std::ssize(bundle); ++r) {
    const Window& window = bundle[r];
    const float anchor = AnchorOf(window);
    const float* from = data_.row(window.origin - window.steps);
    for (Index t = 0; t < window.steps; ++t, from += model_.input.width) {
      float* to = input.row(packing_.row(t, r));
      to[0] = from[0] - anchor;
      for (Index column = 1; column < model_.input.width; ++column) to[column] = from[column];
    }
  }
  return head_.Forward(stack_.Forward(packing_, step), std::ssize(bundle));
}

double Forecaster::Train(Bundle bundle, Index step, Index terms, const Buffer& gradient) {
  const Matrix outputs = Forward(bundle, step);
  const float slope = 2 / static_cast<float>(terms * model_.head.outputs);
  double squares = 0;
  for (Index r = 0; r < std::ssize(bundle); ++r) {
    const float anchor = AnchorOf(bundle[r]);
    for (Index j = 0; j < model_.head.outputs; ++j) {
      const Index row = bundle[r].origin + j;
      const float error = data_.known(row) ? outputs.row(r)[j] - (*data_.row(row) - anchor) : 0;
      squares += error * error;
      outputs.row(r)[j] = slope * error;
    }
  }
  stack_.Backward(packing_, head_.Backward(std::ssize(bundle), gradient), gradient);
  return squares / static_cast<double>(model_.head.outputs);
}

void Forecaster::Predict(Bundle bundle, std::span<float> forecasts) {
  const Matrix outputs = Forward(bundle, std::nullopt);
  for (Index r = 0; r < std::ssize(bundle); ++r) {
    const float anchor = AnchorOf(bundle[r]);
    for (Index j = 0; j < model_.head.outputs; ++j) {
      forecasts[(bundle[r].place * model_.head.outputs) + j] = outputs.row(r)[j] + anchor;
    }
  }
}

}  // namespace trawl::native
