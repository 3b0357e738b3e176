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

// This and the next return what the head reads.
Axis AddRecurrences(WeightsLayout& layout, const Architecture& model) {
  const bool lstm = model.cell == Cell::kLstm || model.cell == Cell::kPeepholeLstm;
  Axis in{.units = model.inputs};
  for (const Layer& layer : model.layers) {
    const Axis state{.units = layer.units};
    const Axis gates{.blocks = GateCount(model.cell), .units = layer.units};
    const Axis three{.blocks = 3, .units = layer.units};
    std::vector<CellTensors> directions;
    for (Index d = 0; d < model.directions(); ++d) {
      const std::string name = Concat("layer", layout.cells.size(), d == 0 ? "" : "_reverse");
      CellTensors& cell = directions.emplace_back();
      cell.input =
          AddAffine(layout, name, in, gates, Role::kKernel, lstm ? Role::kLstmBias : Role::kBias);
      cell.recurrent =
          Add(layout, name + ".recurrent_kernel", Role::kRecurrentKernel, state, gates);
      if (model.cell == Cell::kGru) {
        cell.extra = Add(layout, name + ".recurrent_bias", Role::kBias, {}, three);
      } else if (model.cell == Cell::kPeepholeLstm) {
        cell.extra = Add(layout, name + ".peepholes", Role::kPeepholes, {}, three);
      }
    }
    layout.cells.push_back(std::move(directions));
    in = {.blocks = model.directions(), .units = layer.units};
  }
  return in;
}

Axis AddConvolutions(WeightsLayout& layout, const Architecture& model) {
  Index channels = model.inputs;
  for (const Layer& layer : model.layers) {
    const Axis patch{.blocks = channels, .units = model.kernel * model.kernel};
    layout.convolutions.push_back(AddAffine(layout,
                                            Concat("convolution", layout.convolutions.size()),
                                            patch, {.units = layer.units}, Role::kFilters));
    channels = layer.units;
  }
  const Index side = model.SideAt(std::ssize(model.layers));
  return {.units = channels * side * side};
}

}  // namespace

WeightsLayout::WeightsLayout(const Architecture& model) {
  if (model.task == Task::kLanguage) {
    embedding = Add(*this, "embedding", Role::kEmbedding, {.units = model.outputs},
                    {.units = model.inputs});
  }
  Axis in =
      model.task == Task::kImage ? AddConvolutions(*this, model) : AddRecurrences(*this, model);
  if (model.dense > 0) {
    head.push_back(AddAffine(*this, "dense", in, {.units = model.dense}));
    in = {.units = model.dense};
  }
  head.push_back(AddAffine(*this, "output", in, {.units = model.outputs}));
}

}  // namespace trawl
