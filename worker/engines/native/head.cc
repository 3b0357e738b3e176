#include "worker/engines/native/head.h"

namespace trawl::native {
namespace {

// Zeroes `values` where relu of `x` is flat. With x as the values, that is relu itself.
void ZeroWhereInactive(Matrix x, Matrix values, Index rows, Index columns) {
  for (Index r = 0; r < rows; ++r) {
    for (Index c = 0; c < columns; ++c) values.row(r)[c] = x.row(r)[c] <= 0 ? 0 : values.row(r)[c];
  }
}

}  // namespace

Head::Head(const Parameters& parameters, Index most_rows)
    : parameters_(parameters),
      tensors_(parameters.layout().plain().head),
      output_(MakeDense(tensors_.back(), most_rows)) {
  if (tensors_.size() > 1) hidden_.emplace(MakeDense(tensors_.front(), most_rows));
}

Dense Head::MakeDense(const AffineTensors& tensors, Index most_rows) const {
  return {
      parameters_.kernels(),
      {.kernel = parameters_.weights(tensors.kernel), .bias = parameters_.weights(tensors.bias)},
      parameters_.transposed(tensors.kernel),
      most_rows};
}

Affine Head::GradientOf(const AffineTensors& tensors, const Buffer& gradient) const {
  const PaddedLayout& layout = parameters_.layout();
  return {.kernel = layout.Tensor(gradient, tensors.kernel),
          .bias = layout.Tensor(gradient, tensors.bias)};
}

Matrix Head::Hidden(Matrix features, Index rows) {
  if (!hidden_) return features;
  const Matrix y = hidden_->Forward(features, rows);
  ZeroWhereInactive(y, y, rows, parameters_.recipe().model.head.dense);
  return y;
}

Matrix Head::Backward(Index rows, const Buffer& gradient) {
  const Matrix d_hidden =
      output_.Backward(output_.y(), rows, GradientOf(tensors_.back(), gradient));
  return BackwardHidden(d_hidden, rows, gradient);
}

Matrix Head::BackwardHidden(Matrix d_hidden, Index rows, const Buffer& gradient) {
  if (!hidden_) return d_hidden;
  ZeroWhereInactive(hidden_->y(), d_hidden, rows, parameters_.recipe().model.head.dense);
  return hidden_->Backward(d_hidden, rows, GradientOf(tensors_.front(), gradient));
}

}  // namespace trawl::native
