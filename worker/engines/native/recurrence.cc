#include "worker/engines/native/recurrence.h"

#include <algorithm>

namespace trawl::native {

Recurrence::Recurrence(const Parameters& parameters, const Partition& partition, const Layer& layer,
                       const CellTensors& tensors)
    : parameters_(parameters),
      tensors_(tensors),
      cell_(parameters.kernels().cell(parameters.recipe().model.body.cell, layer.activation)),
      width_(parameters.layout().Width(layer.units)),
      chunk_steps_(partition.chunk_steps),
      h_(partition.bundle_rows * parameters.recipe().steps(), width_),
      saved_(partition.bundle_rows * parameters.recipe().steps() * width_ * cell_.saved),
      h_start_(partition.bundle_rows, width_),
      carry_(partition.bundle_rows, width_),
      gates_(partition.bundle_rows * chunk_steps_, parameters.weights(tensors.recurrent).columns),
      recurrent_gates_(cell_.split_gates ? partition.bundle_rows * chunk_steps_ : 0,
                       parameters.weights(tensors.recurrent).columns),
      h_before_(partition.bundle_rows * chunk_steps_, width_),
      d_state_(partition.bundle_rows, width_),
      d_extra_(partition.bundle_rows, 3 * width_) {}

Chunk Recurrence::ChunkAt(const Packing& packing, Index begin, bool training) const {
  constexpr Index kCachedFloats = 100'000;
  return {.offsets = packing.offsets(),
          .begin = begin,
          .end = std::min(begin + chunk_steps_, packing.steps()),
          .width = width_,
          .h = h_,
          .h_start = parameters_.recipe().carries_state ? Matrix(h_start_) : Matrix{},
          .carry = carry_,
          .saved = training ? saved_.data() : nullptr,
          .prefetch_saved = training && saved_.size() > kCachedFloats,
          .extra = tensors_.extra ? parameters_.weights(*tensors_.extra).data : nullptr};
}

void Recurrence::Resume(Index sequence, std::span<const float> state) {
  const Index units = std::ssize(state) / 2;
  for (float* to : {h_start_.row(sequence), carry_.row(sequence)}) {
    std::fill(std::copy_n(state.begin(), units, to), to + width_, 0.0F);
    state = state.subspan(units);
  }
}

void Recurrence::Suspend(const Packing& packing, Index sequence, std::span<float> state) const {
  const Index units = std::ssize(state) / 2;
  std::copy_n(h_.row(packing.last_row(sequence)), units, state.data());
  std::copy_n(carry_.row(sequence), units, &state[units]);
}

void Recurrence::Forward(const Packing& packing, Matrix x, bool training) {
  const auto multiply = parameters_.kernels().multiply;
  const Panels kernel = parameters_.weights(tensors_.input.kernel);
  const Matrix bias = Repeated(parameters_.weights(tensors_.input.bias));
  if (!parameters_.recipe().carries_state) carry_.Clear();
  for (Index begin = 0; begin < packing.steps(); begin += chunk_steps_) {
    const Chunk chunk = ChunkAt(packing, begin, training);
    multiply(Apply(chunk.rows(), x.From(packing.row(begin, 0)), kernel, bias, gates_));
    cell_.forward({chunk, parameters_.weights(tensors_.recurrent), gates_, recurrent_gates_});
  }
}

void Recurrence::Backward(const Packing& packing, Matrix x, const RecurrenceGradients& d,
                          const Buffer& gradient) {
  const auto multiply = parameters_.kernels().multiply;
  const auto gradient_of = [&](TensorId id) { return parameters_.layout().Tensor(gradient, id); };
  const Matrix d_gates = gates_;
  const Matrix d_recurrent_gates = cell_.split_gates ? recurrent_gates_ : gates_;
  carry_.Clear();
  d_extra_.Clear();
  d_state_.Clear();
  // A sequence's row is left alone until the pass reaches its last step.
  if (d.d_last.data != nullptr) CopyRows(d.d_last, d_state_, packing.sequences(), width_);

  for (Index index = DivideUp(packing.steps(), chunk_steps_) - 1; index >= 0; --index) {
    const Chunk chunk = ChunkAt(packing, index * chunk_steps_, true);
    cell_.backward({chunk, parameters_.transposed(tensors_.recurrent), d.d_h, d_state_, d_extra_,
                    d_gates, d_recurrent_gates, h_before_});

    const Index rows = chunk.rows();
    const Index first = packing.row(chunk.begin, 0);
    multiply(KernelGradient(rows, h_before_, d_recurrent_gates, gradient_of(tensors_.recurrent)));
    multiply(KernelGradient(rows, x.From(first), d_gates, gradient_of(tensors_.input.kernel)));
    multiply(BiasGradient(rows, d_gates, gradient_of(tensors_.input.bias)));
    if (d.d_x.data != nullptr) {
      const Matrix d_x = d.d_x.From(first);
      multiply(Apply(rows, d_gates, parameters_.transposed(tensors_.input.kernel),
                     d.add_to_d_x ? d_x : Matrix{}, d_x));
    }
  }
  if (tensors_.extra) {
    multiply(BiasGradient(packing.sequences(), d_extra_, gradient_of(*tensors_.extra)));
  }
}

}  // namespace trawl::native
