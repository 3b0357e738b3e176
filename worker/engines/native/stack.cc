#include "worker/engines/native/stack.h"

#include <algorithm>
#include <array>
#include <utility>

namespace trawl::native {

namespace {

// An embedding's rows are copied whole, padding and all.
Index EmbeddingWidth(const Parameters& parameters) {
  const std::optional<TensorId> embedding = parameters.layout().plain().embedding;
  return embedding ? parameters.weights(*embedding).columns : 0;
}

}  // namespace

Stack::Stack(const Parameters& parameters, const Partition& partition, std::span<float> carried)
    : parameters_(parameters),
      dropout_(parameters.recipe()),
      carried_(carried),
      input_(partition.bundle_rows * parameters.recipe().steps(),
             std::max(parameters.recipe().model.input.step_width(), EmbeddingWidth(parameters))),
      d_input_(
          EmbeddingWidth(parameters) > 0 ? partition.bundle_rows * parameters.recipe().steps() : 0,
          EmbeddingWidth(parameters)) {
  const Architecture& model = parameters.recipe().model;
  const Index packed_rows = partition.bundle_rows * parameters.recipe().steps();
  Index x_columns = model.input.step_width();
  for (const Layer& layer : model.body.layers) {
    std::vector<Recurrence> directions;
    for (const CellTensors& tensors : parameters.layout().plain().cells[levels_.size()]) {
      directions.emplace_back(parameters, partition, layer, tensors);
    }
    const bool top = &layer == &model.body.layers.back();
    const bool last_only = top && model.reads_last_step();
    const Index width = parameters.layout().Width(layer.units);
    const Index columns = model.directions() * width;
    levels_.push_back({.directions = std::move(directions),
                       .last_only = last_only,
                       .units = layer.units,
                       .width = width,
                       .dropout_keys = std::vector<std::uint32_t>(partition.bundle_rows),
                       .output = {last_only ? partition.bundle_rows : packed_rows, columns},
                       .d_output = {top ? 0 : packed_rows, columns},
                       .x_columns = std::exchange(x_columns, columns)});
  }
}

Matrix Stack::Forward(const Packing& packing, std::optional<Index> step) {
  Matrix x = input_;
  Index offset = 0;
  for (Index l = 0; l < std::ssize(levels_); ++l) {
    Level& level = levels_[l];
    level.x = x;
    if (carried_.empty()) {
      level.directions[0].Forward(packing, x, step.has_value());
    } else {
      Carry(packing, level, std::exchange(offset, offset + (2 * level.units)), step.has_value());
    }
    if (level.directions.size() == 2) {
      packing.Reverse(x, level.x_columns);  // Backward turns it round again.
      level.directions[1].Forward(packing, x, step.has_value());
    }
    x = Gather(packing, level);
    if (step && dropout_.enabled()) {
      for (Index r = 0; r < packing.sequences(); ++r) {
        level.dropout_keys[r] = dropout_.Key(*step, l, packing.bundle()[r].place);
      }
      Drop(packing, level, x, level.output);
      x = level.output;
    }
  }
  return x;
}

void Stack::Carry(const Packing& packing, Level& level, Index offset, bool training) {
  const Index each = std::ssize(carried_) / parameters_.recipe().batch_size;
  const auto state = [&](Index r) {
    return carried_.subspan((packing.bundle()[r].place * each) + offset, 2 * level.units);
  };
  Recurrence& recurrence = level.directions[0];
  for (Index r = 0; r < packing.sequences(); ++r) {
    recurrence.Resume(r, packing.bundle()[r].continues ? state(r) : std::span<float>());
  }
  recurrence.Forward(packing, level.x, training);
  for (Index r = 0; r < packing.sequences(); ++r) recurrence.Suspend(packing, r, state(r));
}

Matrix Stack::Backward(const Packing& packing, Matrix d_features, const Buffer& gradient) {
  const Matrix d_input = parameters_.layout().plain().embedding ? Matrix(d_input_) : Matrix{};
  for (Index l = std::ssize(levels_) - 1; l >= 0; --l) {
    Level& level = levels_[l];
    const Matrix d_output = &level == &levels_.back() ? d_features : Matrix(level.d_output);
    if (dropout_.enabled()) Drop(packing, level, d_output, d_output);

    RecurrenceGradients d{.d_x = l == 0 ? d_input : Matrix(levels_[l - 1].d_output)};
    Matrix& incoming = level.last_only ? d.d_last : d.d_h;
    if (level.directions.size() == 2) {
      incoming = d_output.From(0, level.width);
      if (!level.last_only) packing.Reverse(incoming, level.width);
      level.directions[1].Backward(packing, level.x, d, gradient);
      packing.Reverse(level.x, level.x_columns);
      if (l > 0) packing.Reverse(d.d_x, level.x_columns);
      d.add_to_d_x = true;
    }
    incoming = d_output;
    level.directions[0].Backward(packing, level.x, d, gradient);
  }
  return d_input;
}

// A level's outputs before dropout, copied only if they are not already in one matrix.
Matrix Stack::Gather(const Packing& packing, const Level& level) {
  if (!level.last_only && level.directions.size() == 1) return level.directions[0].h();
  for (Index d = 0; d < std::ssize(level.directions); ++d) {
    const Matrix h = level.directions[d].h();
    const Matrix half = level.output.From(0, d * level.width);
    if (level.last_only) {
      for (Index r = 0; r < packing.sequences(); ++r) {
        CopyRows(h.From(packing.last_row(r)), half.From(r), 1, level.width);
      }
    } else {
      CopyRows(h, half, packing.rows(), level.width);
      if (d == 1) packing.Reverse(half, level.width);
    }
  }
  return level.output;
}

void Stack::Drop(const Packing& packing, const Level& level, Matrix in, Matrix out) const {
  const std::array<Index, 2> one_step{0, packing.sequences()};
  parameters_.kernels().mask({.dropout = dropout_,
                              .keys = level.dropout_keys,
                              .offsets = level.last_only ? one_step : packing.offsets(),
                              .directions = std::ssize(level.directions),
                              .units = level.units,
                              .in = in,
                              .out = out});
}

}  // namespace trawl::native
