#pragma once

#include <span>
#include <vector>

#include "common/model/checkpoint.h"
#include "worker/engines/native/kernels.h"
#include "worker/engines/native/padded_layout.h"

namespace trawl::native {

// A model's weights, their transposes, their running average and the optimiser's moments. Any
// number of threads may read it between steps. The recipe and the kernels must outlive it.
class Parameters {
 public:
  Parameters(const Recipe& recipe, const Kernels& kernels);

  const Recipe& recipe() const { return recipe_; }
  const Kernels& kernels() const { return kernels_; }
  const PaddedLayout& layout() const { return layout_; }

  Panels weights(TensorId id) const { return layout_.Tensor(weights_, id); }
  Panels transposed(TensorId id) const { return layout_.Transposed(transposed_, id); }
  // The weights that predict.
  std::vector<float> PlainWeights() const;
  // Sets the weights and their average.
  void SetWeights(std::span<const float> plain);

  // Makes `weights` give those that predict, or those that train. They differ only with averaging,
  // and only the latter have transposes and can take a Step.
  void UseAverage(bool wanted);

  ModelState State() const;
  void Restore(const ModelState& state);

  // Adds the `l2` penalty's gradient to `gradient`, and takes a step. Returns the factor that
  // `clip_norm` applied to that sum.
  float Step(const Buffer& gradient, Index step);

 private:
  bool averages() const { return recipe_.averaging > 0; }
  float ClipFactor(const Buffer& gradient) const;
  void Transpose(TensorId id) const;

  const Recipe& recipe_;
  const Kernels& kernels_;
  PaddedLayout layout_;
  Buffer weights_;
  Buffer transposed_;
  Buffer first_moment_;
  Buffer second_moment_;
  Buffer spare_;  // The average, or while that is in use, the weights that train.
  bool uses_average_ = false;
};

}  // namespace trawl::native
