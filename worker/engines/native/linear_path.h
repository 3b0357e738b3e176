#pragma once

#include "worker/engines/native/parameters.h"

namespace trawl::native {

// The linear map from a whole window that adds to each quantile of a forecast, for up to
// `most_rows` windows.
class LinearPath {
 public:
  LinearPath(const Parameters& parameters, AffineTensors tensors, Index most_rows);

  // Adds to `outputs`, which are [rows][quantile, horizon].
  void Forward(Matrix windows, Index rows, Matrix outputs) const;

  // Takes the gradient of the outputs, and adds to `gradient`.
  void Backward(Matrix windows, Index rows, Matrix d_outputs, const Buffer& gradient) const;

 private:
  const Parameters& parameters_;
  const Architecture::Head& head_;
  AffineTensors tensors_;
  OwnedMatrix mapped_;  // [rows][horizon] The map's result, and then its gradient.
};

}  // namespace trawl::native
