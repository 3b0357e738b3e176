#pragma once

#include "worker/engines/native/kernels.h"

namespace trawl::native {

// Views of a kernel and its bias, or of their gradients.
struct Affine {
  Panels kernel;
  Panels bias;
};

// x·kernel + bias, for up to `most_rows` rows.
class Dense {
 public:
  Dense(const Kernels& kernels, Affine weights, Panels transposed, Index most_rows);

  // Returns y, which the caller may change.
  Matrix Forward(Matrix x, Index rows);
  Matrix y() const { return y_; }

  // Follows a Forward whose `x` is still there. Adds to `gradient`, and returns that of x.
  Matrix Backward(Matrix d_y, Index rows, const Affine& gradient);

 private:
  const Kernels& kernels_;
  Affine weights_;
  Panels transposed_;
  Matrix x_;
  OwnedMatrix y_;
  OwnedMatrix d_x_;
};

}  // namespace trawl::native
