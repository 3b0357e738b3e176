#include "worker/engines/native/forecaster.h"

#include <algorithm>

namespace trawl::native {

Forecaster::Network::Network(const Parameters& parameters, const Partition& partition)
    : packing(parameters.recipe().steps()),
      stack(parameters, partition),
      head(parameters, partition.bundle_rows) {
  sequences.reserve(partition.bundle_rows);
}

Forecaster::Forecaster(const Parameters& parameters, const Partition& partition,
                       const TrainingData& data)
    : model_(parameters.recipe().model),
      windows_(parameters.recipe(), data, partition.bundle_rows),
      loss_(model_.head, data),
      bare_outputs_(model_.body.kind == BodyKind::kNone ? partition.bundle_rows : 0,
                    parameters.layout().Width(model_.head.width())) {
  if (model_.body.kind != BodyKind::kNone) network_.emplace(parameters, partition);
  if (const std::optional<AffineTensors>& linear = parameters.layout().plain().linear)
    linear_.emplace(parameters, *linear, partition.bundle_rows);
}

Matrix Forecaster::Recur(Network& network, Bundle bundle, std::optional<Index> step) const {
  network.sequences.assign(bundle.begin(), bundle.end());
  for (Sequence& sequence : network.sequences)
    sequence.steps = DivideUp(sequence.steps, model_.input.segment);
  network.packing.Reset(network.sequences);
  const Index width = model_.input.step_width();
  const Matrix input = network.stack.input();
  for (Index r = 0; r < std::ssize(bundle); ++r) {
    const float* from = windows_.segments().row(r);
    // A lone window's steps are in the order of its rows already.
    if (std::ssize(bundle) == 1 && input.stride == width) {
      std::copy_n(from, network.packing.rows() * width, input.data);
      break;
    }
    for (Index t = 0; t < network.sequences[r].steps; ++t, from += width) {
      float* to = input.row(network.packing.row(t, r));
      for (Index column = 0; column < width; ++column) to[column] = from[column];
    }
  }
  return network.head.Forward(network.stack.Forward(network.packing, step), std::ssize(bundle));
}

Matrix Forecaster::Forward(Bundle bundle, std::optional<Index> step) {
  windows_.Read(bundle);
  bare_outputs_.Clear();
  const Matrix outputs = network_ ? Recur(*network_, bundle, step) : Matrix(bare_outputs_);
  if (linear_) linear_->Forward(windows_.rows(), std::ssize(bundle), outputs);
  return outputs;
}

double Forecaster::Train(Bundle bundle, Index step, Index terms, const Buffer& gradient) {
  const Matrix outputs = Forward(bundle, step);
  const Index rows = std::ssize(bundle);
  const float share = 1 / static_cast<float>(terms * model_.head.width());
  double sum = 0;
  for (Index r = 0; r < rows; ++r)
    sum += loss_.Backward(bundle[r], windows_.frame(r), share, outputs.row(r));
  if (linear_) linear_->Backward(windows_.rows(), rows, outputs, gradient);
  if (network_)
    network_->stack.Backward(network_->packing, network_->head.Backward(rows, gradient), gradient);
  return sum / static_cast<double>(model_.head.width());
}

void Forecaster::Predict(Bundle bundle, std::span<float> forecasts) {
  const Matrix outputs = Forward(bundle, std::nullopt);
  const Index width = model_.head.width();
  for (Index r = 0; r < std::ssize(bundle); ++r) {
    const auto [shift, scale] = windows_.frame(r);
    for (Index j = 0; j < width; ++j)
      forecasts[(bundle[r].place * width) + j] = (outputs.row(r)[j] * scale) + shift;
  }
}

}  // namespace trawl::native
