#include "worker/engines/native/recurrence.h"

#include <algorithm>
#include <optional>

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
      d_state_(partition.bundle_rows, width_),
      d_extra_(partition.bundle_rows, 3 * width_) {}

Chunk Recurrence::ChunkAt(const Packing& packing, Index begin, bool training) const {
  constexpr Index kCachedFloats = 100'000;
  return {.offsets = packing.offsets(),
          .begin = begin,
          .end = std::min(begin + chunk_steps_, packing.steps()),
          .width = width_,
          .h = h_,
          .h_start = h_start_,
          .carry = carry_,
          .saved = saved_.data(),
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
  const bool starts_from_zeros = !parameters_.recipe().carries_state;
  if (starts_from_zeros) carry_.Clear();
  for (Index begin = 0; begin < packing.steps(); begin += chunk_steps_) {
    const Chunk chunk = ChunkAt(packing, begin, training);
    multiply(Apply(chunk.rows(), x.From(packing.row(begin, 0)), kernel, bias, gates_));
    cell_.forward({chunk, parameters_.weights(tensors_.recurrent), gates_, recurrent_gates_,
                   training, starts_from_zeros});
  }
}

void Recurrence::Backward(const Packing& packing, Matrix x, const RecurrenceGradients& d,
                          const Buffer& gradient) {
  const auto multiply = parameters_.kernels().multiply;
  const auto gradient_of = [&](TensorId id) { return parameters_.layout().Tensor(gradient, id); };
  const Matrix d_gates = gates_;
  const Matrix d_recurrent_gates = cell_.split_gates ? recurrent_gates_ : gates_;
  // A cell's extra weights are the biases of its split gates, or else its peepholes.
  std::optional<Panels> biases;
  std::optional<Panels> peepholes;
  if (tensors_.extra) (cell_.split_gates ? biases : peepholes) = gradient_of(*tensors_.extra);
  if (peepholes) d_extra_.Clear();
  carry_.Clear();
  d_state_.Clear();
  // A sequence's row is left alone until the pass reaches its last step.
  if (d.d_last.data != nullptr) CopyRows(d.d_last, d_state_, packing.sequences(), width_);

  for (Index index = DivideUp(packing.steps(), chunk_steps_) - 1; index >= 0; --index) {
    const Chunk chunk = ChunkAt(packing, index * chunk_steps_, true);
    cell_.backward({chunk, parameters_.transposed(tensors_.recurrent), d.d_h, d_state_, d_extra_,
                    d_gates, d_recurrent_gates});

    const Index rows = chunk.rows();
    const Index first = packing.row(chunk.begin, 0);
    AddRecurrentGradient(chunk, d_recurrent_gates, gradient_of(tensors_.recurrent));
    if (biases) multiply(BiasGradient(rows, d_recurrent_gates, *biases));
    multiply(KernelGradient(rows, x.From(first), d_gates, gradient_of(tensors_.input.kernel)));
    multiply(BiasGradient(rows, d_gates, gradient_of(tensors_.input.bias)));
    if (d.d_x.data != nullptr) {
      const Matrix d_x = d.d_x.From(first);
      multiply(Apply(rows, d_gates, parameters_.transposed(tensors_.input.kernel),
                     d.add_to_d_x ? d_x : Matrix{}, d_x));
    }
  }
  if (peepholes) multiply(BiasGradient(packing.sequences(), d_extra_, *peepholes));
}

// The rows that a step read lie a step's worth of rows before its own. So one product serves for as
// long as no sequence ends.
void Recurrence::AddRecurrentGradient(const Chunk& chunk, Matrix d_gates,
                                      const Panels& gradient) const {
  const std::span<const Index> offsets = chunk.offsets;
  const auto add = [&](Index begin, Index end, Matrix h_before) {
    parameters_.kernels().multiply(
        KernelGradient(offsets[end] - offsets[begin], h_before,
                       d_gates.From(offsets[begin] - offsets[chunk.begin]), gradient));
  };
  const auto lag = [&](Index t) { return offsets[t] - offsets[t - 1]; };
  if (chunk.begin == 0 && parameters_.recipe().carries_state) add(0, 1, h_start_);
  for (Index t = std::max<Index>(chunk.begin, 1); t < chunk.end;) {
    const Index begin = t;
    while (t < chunk.end && lag(t) == lag(begin)) ++t;
    add(begin, t, h_.From(offsets[begin - 1]));
  }
}

}  // namespace trawl::native
