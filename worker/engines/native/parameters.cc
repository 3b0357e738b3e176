#include "worker/engines/native/parameters.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "common/model/weights.h"
#include "worker/training/optimizer.h"

namespace trawl::native {

Parameters::Parameters(const Recipe& recipe, const Kernels& kernels)
    : recipe_(recipe),
      kernels_(kernels),
      layout_(recipe.model, kernels.lanes, kernels.widest_panel),
      weights_(layout_.size()),
      transposed_(layout_.transposed_size()),
      first_moment_(layout_.size()),
      second_moment_(layout_.size()),
      spare_(averages() ? layout_.size() : 0) {
  SetWeights(InitialWeights(layout_.plain(), recipe.seed));
}

std::vector<float> Parameters::PlainWeights() const {
  return layout_.Unpad(averages() && !uses_average_ ? spare_ : weights_);
}

// Layers hold views of `weights_`, so the contents change places.
void Parameters::UseAverage(bool wanted) {
  if (!averages() || std::exchange(uses_average_, wanted) == wanted) return;
  std::swap_ranges(weights_.data(), weights_.data() + weights_.size(), spare_.data());
}

ModelState Parameters::State() const {
  return {.weights = layout_.Unpad(uses_average_ ? spare_ : weights_),
          .first_moment = layout_.Unpad(first_moment_),
          .second_moment = layout_.Unpad(second_moment_),
          .average = averages() ? PlainWeights() : std::vector<float>()};
}

void Parameters::Restore(const ModelState& state) {
  SetWeights(state.weights);
  layout_.Pad(state.first_moment, first_moment_);
  layout_.Pad(state.second_moment, second_moment_);
  if (averages() && !state.average.empty()) layout_.Pad(state.average, spare_);
}

void Parameters::SetWeights(std::span<const float> plain) {
  uses_average_ = false;
  layout_.Pad(plain, weights_);
  if (averages()) layout_.Pad(plain, spare_);
  for (TensorId id = 0; id < layout_.plain().tensors.size(); ++id) Transpose(id);
}

float Parameters::Step(const Buffer& gradient, Index step) {
  const std::vector<TensorSpec>& tensors = layout_.plain().tensors;
  for (TensorId id = 0; id < tensors.size() && recipe_.l2 > 0; ++id) {
    if (!tensors[id].is_kernel()) continue;
    kernels_.add_scaled(weights(id).data, static_cast<float>(2 * recipe_.l2),
                        layout_.Tensor(gradient, id).data, weights(id).size());
  }

  const float clip_factor = ClipFactor(gradient);
  const auto rate = static_cast<float>(optimizer::Rate(recipe_, step));
  const auto average_share = static_cast<float>(optimizer::AverageShare(recipe_, step));
  // A tensor at a time, so that transposing finds it in cache.
  for (TensorId id = 0; id < tensors.size(); ++id) {
    kernels_.update({.optimizer = recipe_.optimizer,
                     .rate = rate,
                     .gradient_scale = clip_factor,
                     .size = weights(id).size(),
                     .gradient = layout_.Tensor(gradient, id).data,
                     .weights = weights(id).data,
                     .first_moment = layout_.Tensor(first_moment_, id).data,
                     .second_moment = layout_.Tensor(second_moment_, id).data,
                     .average = averages() ? layout_.Tensor(spare_, id).data : nullptr,
                     .average_share = average_share});
    Transpose(id);
  }
  return clip_factor;
}

float Parameters::ClipFactor(const Buffer& gradient) const {
  if (recipe_.clip_norm == 0) return 1;
  double squares = 0;
  for (TensorId id = 0; id < layout_.plain().tensors.size(); ++id) {
    squares += kernels_.sum_of_squares(layout_.Tensor(gradient, id));
  }
  return static_cast<float>(recipe_.clip_norm / std::max(std::sqrt(squares), recipe_.clip_norm));
}

void Parameters::Transpose(TensorId id) const {
  if (transposed(id).rows > 0) kernels_.transpose(weights(id), transposed(id));
}

}  // namespace trawl::native
