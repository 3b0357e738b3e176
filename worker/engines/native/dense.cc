#include "worker/engines/native/dense.h"

#include <algorithm>

namespace trawl::native {

Dense::Dense(const Kernels& kernels, Affine weights, Panels transposed, Index most_rows)
    : kernels_(kernels),
      weights_(weights),
      transposed_(transposed),
      y_(most_rows, weights.kernel.columns),
      d_x_(most_rows, transposed.columns) {}

Matrix Dense::Forward(Matrix x, Index rows) {
  x_ = x;
  kernels_.multiply(Apply(rows, x, weights_.kernel, Repeated(weights_.bias), y_));
  return y_;
}

Matrix Dense::Backward(Matrix d_y, Index rows, const Affine& gradient) {
  // The outputs of a vocabulary are taken this many at a time, so that a panel stays in cache.
  constexpr Index kMostDepth = 256;
  kernels_.multiply(KernelGradient(rows, x_, d_y, gradient.kernel));
  kernels_.multiply(BiasGradient(rows, d_y, gradient.bias));
  for (Index first = 0; first < transposed_.rows; first += kMostDepth) {
    Panels slice = transposed_;
    slice.data = transposed_.at(first, 0);
    slice.rows = std::min(kMostDepth, transposed_.rows - first);
    Product product =
        Apply(rows, d_y.From(0, first), slice, first == 0 ? Matrix{} : Matrix(d_x_), d_x_);
    product.prefetch = {};
    kernels_.multiply(product);
  }
  return d_x_;
}

}  // namespace trawl::native
