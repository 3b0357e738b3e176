#include "worker/engines/native/linear_path.h"

namespace trawl::native {

LinearPath::LinearPath(const Parameters& parameters, AffineTensors tensors, Index most_rows)
    : parameters_(parameters),
      head_(parameters.recipe().model.head),
      tensors_(tensors),
      mapped_(most_rows, parameters.weights(tensors.kernel).columns) {}

void LinearPath::Forward(Matrix windows, Index rows, Matrix outputs) const {
  parameters_.kernels().multiply(
      Apply(rows, windows, parameters_.weights(tensors_.kernel), {}, mapped_));
  const float* bias = parameters_.weights(tensors_.bias).data;
  for (Index r = 0; r < rows; ++r) {
    for (Index first = 0; first < head_.width(); first += head_.outputs) {
      for (Index j = 0; j < head_.outputs; ++j)
        outputs.row(r)[first + j] += mapped_.row(r)[j] + bias[first + j];
    }
  }
}

void LinearPath::Backward(Matrix windows, Index rows, Matrix d_outputs,
                          const Buffer& gradient) const {
  CopyRows(d_outputs, mapped_, rows, head_.outputs);
  for (Index r = 0; r < rows; ++r) {
    for (Index first = head_.outputs; first < head_.width(); first += head_.outputs) {
      for (Index j = 0; j < head_.outputs; ++j) mapped_.row(r)[j] += d_outputs.row(r)[first + j];
    }
  }
  const auto multiply = parameters_.kernels().multiply;
  const PaddedLayout& layout = parameters_.layout();
  multiply(KernelGradient(rows, windows, mapped_, layout.Tensor(gradient, tensors_.kernel)));
  multiply(BiasGradient(rows, d_outputs, layout.Tensor(gradient, tensors_.bias)));
}

}  // namespace trawl::native
