#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "worker/engines/native/dense.h"
#include "worker/engines/native/parameters.h"
#include "worker/training/candidates.h"

namespace trawl::native {

// Stands in for a large output layer and its loss. A step's candidates are copied into a small
// dense layer, which has one more column, of zero weights, for the logit of each row's true class.
class SampledSoftmax {
 public:
  SampledSoftmax(const Parameters& parameters, Index most_rows);

  void Begin(Index step);
  // Adds the rows' losses to `loss`, and returns `weight` times the gradient of `x`.
  Matrix Train(Matrix x, std::span<const std::int32_t> labels, float weight, const Buffer& gradient,
               double& loss);
  // Completes `gradient`.
  void End(const Buffer& gradient);

 private:
  // A panel matrix that owns its floats.
  struct OwnedPanels : Panels {
    explicit OwnedPanels(Panels shape) : Panels(shape), buffer(shape.size()) {
      data = buffer.data();
    }
    Buffer buffer;
  };

  Panels SmallShape(Index rows, Index stored_rows) const;
  float TrueLogit(const float* x, Index label, float* weights) const;

  const Parameters& parameters_;
  const AffineTensors tensors_;
  const Panels all_transposed_;  // [classes][inputs]
  const Index inputs_;
  const Candidates candidates_;
  std::vector<Index> drawn_;
  OwnedPanels kernel_;
  OwnedPanels transposed_;
  OwnedPanels bias_;
  OwnedPanels d_kernel_;
  OwnedPanels d_bias_;
  OwnedMatrix true_weights_;  // [rows][inputs]
  Dense small_;
};

}  // namespace trawl::native
