#include "common/model/layout.h"

#include <utility>

#include "common/base/error.h"

namespace trawl {
namespace {

using Role = TensorSpec::Role;

TensorId Add(WeightsLayout& layout, std::string name, Role role, Axis rows, Axis columns) {
  layout.tensors.push_back({.name = std::move(name),
                            .role = role,
                            .rows = rows,
                            .columns = columns,
                            .offset = layout.size});
  layout.size += layout.tensors.back().size();
  return layout.tensors.size() - 1;
}

AffineTensors AddAffine(WeightsLayout& layout, const std::string& name, Axis in, Axis out,
                        Role kernel_role = Role::kKernel, Role bias_role = Role::kBias) {
  return {.kernel = Add(layout, name + ".kernel", kernel_role, in, out),
          .bias = Add(layout, name + ".bias", bias_role, {}, out)};
}

// Each function that adds a body returns the axis that the head reads.
Axis AddRecurrences(WeightsLayout& layout, const Architecture& model) {
  const bool lstm = model.body.cell == Cell::kLstm || model.body.cell == Cell::kPeepholeLstm;
  Axis in{.units = model.input.step_width()};
  for (const Layer& layer : model.body.layers) {
    const Axis state{.units = layer.units};
    const Axis gates{.blocks = GateCount(model.body.cell), .units = layer.units};
    const Axis three{.blocks = 3, .units = layer.units};
    std::vector<CellTensors> directions;
    for (Index d = 0; d < model.directions(); ++d) {
      const std::string name = Concat("layer", layout.cells.size(), d == 0 ? "" : "_reverse");
      CellTensors& cell = directions.emplace_back();
      cell.input =
          AddAffine(layout, name, in, gates, Role::kKernel, lstm ? Role::kLstmBias : Role::kBias);
      cell.recurrent =
          Add(layout, name + ".recurrent_kernel", Role::kRecurrentKernel, state, gates);
      if (model.body.cell == Cell::kGru) {
        cell.extra = Add(layout, name + ".recurrent_bias", Role::kBias, {}, three);
      } else if (model.body.cell == Cell::kPeepholeLstm) {
        cell.extra = Add(layout, name + ".peepholes", Role::kPeepholes, {}, three);
      }
    }
    layout.cells.push_back(std::move(directions));
    in = {.blocks = model.directions(), .units = layer.units};
  }
  return in;
}

Axis AddConvolutions(WeightsLayout& layout, const Architecture& model) {
  Index channels = model.input.width;
  for (const Layer& layer : model.body.layers) {
    const Axis patch{.blocks = channels, .units = model.body.kernel * model.body.kernel};
    layout.convolutions.push_back(AddAffine(layout,
                                            Concat("convolution", layout.convolutions.size()),
                                            patch, {.units = layer.units}, Role::kFilters));
    channels = layer.units;
  }
  const Index side = model.SideAt(std::ssize(model.body.layers));
  return {.units = channels * side * side};
}

void AddHead(WeightsLayout& layout, const Architecture::Head& head, Axis in) {
  if (head.dense > 0) {
    layout.head.push_back(AddAffine(layout, "dense", in, {.units = head.dense}));
    in = {.units = head.dense};
  }
  layout.head.push_back(AddAffine(layout, "output", in, {.units = head.width()}));
}

}  // namespace

WeightsLayout::WeightsLayout(const Architecture& model) {
  if (model.input.kind == InputKind::kTokens) {
    embedding = Add(*this, "embedding", Role::kEmbedding, {.units = model.head.outputs},
                    {.units = model.input.width});
  }
  switch (model.body.kind) {
    case BodyKind::kRecurrent: AddHead(*this, model.head, AddRecurrences(*this, model)); break;
    case BodyKind::kConvolutional: AddHead(*this, model.head, AddConvolutions(*this, model)); break;
    case BodyKind::kNone: break;
  }
  if (model.head.linear_rows > 0) {
    const Axis window{.units = model.head.linear_rows * model.input.width};
    linear = {
        .kernel = Add(*this, "linear.kernel", Role::kKernel, window, {.units = model.head.outputs}),
        .bias = Add(*this, "linear.bias", Role::kBias, {}, {.units = model.head.width()})};
  }
}

}  // namespace trawl
