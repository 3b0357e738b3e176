#include "worker/engines/native/sampled_softmax.h"

#include <algorithm>

#include "worker/engines/native/cross_entropy.h"
#include "worker/engines/native/interleaved_sum.h"

namespace trawl::native {
namespace {

// A column of `to` += scale · the floats that start at `from`, `stride` apart.
void AddToColumn(const float* from, Index stride, float scale, const Panels& to, Index column) {
  float* top = to.at(0, column);
  for (Index r = 0; r < to.rows; ++r) top[r * to.panel_columns] += scale * from[r * stride];
}

}  // namespace

SampledSoftmax::SampledSoftmax(const Parameters& parameters, Index most_rows)
    : parameters_(parameters),
      tensors_(parameters.layout().plain().head.back()),
      all_transposed_(parameters.transposed(tensors_.kernel)),
      inputs_(parameters.weights(tensors_.kernel).rows),
      candidates_(parameters.recipe()),
      drawn_(parameters.recipe().softmax_samples),
      kernel_(SmallShape(inputs_, all_transposed_.columns)),
      transposed_({.rows = std::ssize(drawn_),
                   .stored_rows = kernel_.columns,
                   .columns = all_transposed_.columns,
                   .panel_columns = all_transposed_.panel_columns}),
      bias_(SmallShape(1, 1)),
      d_kernel_(SmallShape(inputs_, inputs_)),
      d_bias_(SmallShape(1, 1)),
      true_weights_(most_rows, all_transposed_.columns),
      small_(parameters.kernels(), {.kernel = kernel_, .bias = bias_}, transposed_, most_rows) {}

Panels SampledSoftmax::SmallShape(Index rows, Index stored_rows) const {
  const Kernels& kernels = parameters_.kernels();
  const Index columns = parameters_.layout().Width(std::ssize(drawn_) + 1);
  return {.rows = rows,
          .stored_rows = stored_rows,
          .columns = columns,
          .panel_columns = std::min(columns, kernels.widest_panel * kernels.lanes)};
}

void SampledSoftmax::Begin(Index step) {
  candidates_.Draw(step, drawn_);
  const float* all_biases = parameters_.weights(tensors_.bias).data;
  for (Index i = 0; i < std::ssize(drawn_); ++i) {
    bias_.data[i] = all_biases[drawn_[i]] + candidates_.corrections()[drawn_[i]];
    for (Index column = 0; column < transposed_.columns; column += transposed_.panel_columns) {
      std::copy_n(all_transposed_.at(drawn_[i], column), transposed_.panel_columns,
                  transposed_.at(i, column));
    }
  }
  parameters_.kernels().transpose(transposed_, kernel_);
  d_kernel_.buffer.Clear();
  d_bias_.buffer.Clear();
}

// Returns the true class's logit, and copies that class's weights to `weights`.
float SampledSoftmax::TrueLogit(const float* x, Index label, float* weights) const {
  all_transposed_.CopyRow(label, weights);
  return InterleavedSum(inputs_, [&](Index i) { return x[i] * weights[i]; }) +
         parameters_.weights(tensors_.bias).data[label] + candidates_.corrections()[label];
}

Matrix SampledSoftmax::Train(Matrix x, std::span<const std::int32_t> labels, float weight,
                             const Buffer& gradient, double& loss) {
  const Kernels& kernels = parameters_.kernels();
  const Index rows = std::ssize(labels);
  const Index truth = std::ssize(drawn_);
  const Matrix logits = small_.Forward(x, rows);
  for (Index r = 0; r < rows; ++r) {
    const auto hit = std::ranges::lower_bound(drawn_, labels[r]);
    if (hit != drawn_.end() && *hit == labels[r]) logits.row(r)[hit - drawn_.begin()] = kImpossible;
    logits.row(r)[truth] = TrueLogit(x.row(r), labels[r], true_weights_.row(r));
    loss += BackFromLogits(kernels, logits.row(r), truth + 1, truth, weight);
  }

  const Matrix d_x = small_.Backward(logits, rows, {.kernel = d_kernel_, .bias = d_bias_});
  const Panels d_all = parameters_.layout().Tensor(gradient, tensors_.kernel);
  float* d_all_biases = parameters_.layout().Tensor(gradient, tensors_.bias).data;
  for (Index r = 0; r < rows; ++r) {
    const float d_logit = logits.row(r)[truth];
    kernels.add_scaled(true_weights_.row(r), d_logit, d_x.row(r), all_transposed_.columns);
    AddToColumn(x.row(r), 1, d_logit, d_all, labels[r]);
    d_all_biases[labels[r]] += d_logit;
  }
  return d_x;
}

void SampledSoftmax::End(const Buffer& gradient) {
  const Panels d_all = parameters_.layout().Tensor(gradient, tensors_.kernel);
  float* d_all_biases = parameters_.layout().Tensor(gradient, tensors_.bias).data;
  for (Index i = 0; i < std::ssize(drawn_); ++i) {
    AddToColumn(d_kernel_.at(0, i), d_kernel_.panel_columns, 1, d_all, drawn_[i]);
    d_all_biases[drawn_[i]] += d_bias_.data[i];
  }
}

}  // namespace trawl::native
