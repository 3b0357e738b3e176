#include "common/model/cost.h"

#include <algorithm>

#include "common/model/layout.h"
#include "common/model/partition.h"

namespace trawl {
namespace {

// The widest vectors that the native engine pads to.
constexpr Index kLanes = 16;
constexpr double kFloatBytes = sizeof(float);

double Padded(Index units) { return static_cast<double>(RoundUp(units, kLanes)); }

// The units of every layer and direction.
double PaddedUnits(const Architecture& model) {
  double units = 0;
  for (const Layer& layer : model.body.layers) units += Padded(layer.units);
  return units * static_cast<double>(model.directions());
}

double PaddedWeights(const Architecture& model) {
  double weights = 0;
  for (const TensorSpec& tensor : WeightsLayout(model).tensors) {
    weights += static_cast<double>(tensor.rows.blocks * tensor.columns.blocks) *
               Padded(tensor.rows.units) * (Padded(tensor.columns.units) + (2 * kLanes));
  }
  return weights;
}

// Multiply-adds in one forward step, with each layer as wide as `width` makes it.
template <typename Width>
double StepProducts(const Architecture& model, Width width) {
  const auto directions = static_cast<double>(model.directions());
  auto inputs = static_cast<double>(model.input.width);
  double products = 0;
  for (const Layer& layer : model.body.layers) {
    const auto units = static_cast<double>(layer.units);
    products += (inputs + units) * width(layer.units);
    inputs = directions * units;
  }
  return products * directions * static_cast<double>(GateCount(model.body.cell));
}

// Multiply-adds of the head for one target, in training.
double HeadProducts(const Recipe& recipe) {
  const Architecture& model = recipe.model;
  const auto features = static_cast<double>(model.body.layers.back().units * model.directions());
  const auto dense = static_cast<double>(model.head.dense);
  const Index outputs = recipe.softmax_samples > 0 ? recipe.softmax_samples : model.head.outputs;
  return (features * dense) + ((dense > 0 ? dense : features) * static_cast<double>(outputs));
}

// For one image.
struct ImageSizes {
  explicit ImageSizes(const Architecture& model) {
    const WeightsLayout layout(model);
    for (Index l = 0; l < std::ssize(model.body.layers); ++l) {
      const auto area = static_cast<double>(model.SideAt(l) * model.SideAt(l));
      const TensorSpec& kernel = layout.tensors[layout.convolutions[l].kernel];
      products += area * static_cast<double>(kernel.size());
      activations += area * static_cast<double>(kernel.rows.blocks + kernel.columns.size());
    }
    for (const AffineTensors& dense : layout.head) {
      products += static_cast<double>(layout.tensors[dense.kernel].size());
    }
  }

  double products = 0;
  double activations = 0;
};

// The steps of the average window.
double Steps(const Recipe& recipe) { return recipe.fill * static_cast<double>(recipe.window); }

// What LibTorch's head holds for one window, in floats: logits, their logarithms and gradients.
double HeadFloats(const Recipe& recipe) {
  return 6 * (Padded(recipe.model.head.dense) + Padded(recipe.model.head.outputs)) *
         static_cast<double>(recipe.targets_per_window());
}

// What a cell keeps for the backward pass, for each unit and step.
double SavedFloats(Cell cell) {
  if (cell == Cell::kRnn) return 0;
  return cell == Cell::kGru ? 4 : 6;
}

// What the native engine's threads hold for one bundle each.
double SeatBytes(const Recipe& recipe, const Partition& partition) {
  const Architecture& model = recipe.model;
  // A unit's output, that after dropout and its gradient, then what the cell saves.
  const double per_unit = 3 + SavedFloats(model.body.cell);
  const double per_step = (per_unit * PaddedUnits(model)) + (2 * Padded(model.input.width)) +
                          (4 * kLanes * static_cast<double>(model.body.layers.size()));
  const double scratch = 12 * PaddedUnits(model) * static_cast<double>(partition.chunk_steps + 2);
  const double widest = Padded(model.head.dense) + (2 * Padded(model.body.layers.back().units));
  const double head =
      (3 * static_cast<double>(partition.head_rows) * (widest + Padded(model.head.outputs))) +
      (3 * widest * Padded(recipe.softmax_samples));
  return kFloatBytes * (head + (static_cast<double>(partition.bundle_rows) *
                                ((per_step * static_cast<double>(recipe.window)) + scratch)));
}

// The trainer's batch and forecasts, and room for small things.
double TrainerBytes(const Recipe& recipe) {
  const Index outputs = recipe.model.head.outputs + (3 * recipe.targets_per_window());
  return 1e6 + (static_cast<double>(recipe.batch_size) *
                (64 + (kFloatBytes * static_cast<double>(outputs))));
}

}  // namespace

double TrainingFlop(const Recipe& recipe) {
  const Architecture& model = recipe.model;
  if (model.body.kind == BodyKind::kConvolutional) return 6 * ImageSizes(model).products;
  const auto exact = [](Index units) { return static_cast<double>(units); };
  const double head = model.scores_every_step() ? HeadProducts(recipe) : 0;
  return 6 * Steps(recipe) * (StepProducts(model, exact) + head);
}

double TrainingCost(const Recipe& recipe) {
  // In FLOP at the speed of a large product: one gate of one unit, and one weight's update.
  constexpr double kGateCost = 120;
  constexpr double kUpdateCost = 200;
  const Architecture& model = recipe.model;
  const double update = kUpdateCost / static_cast<double>(recipe.batch_size);
  if (model.body.kind == BodyKind::kConvolutional) {
    const ImageSizes image(model);
    return (6 * image.products) + (kGateCost * image.activations) +
           (update * static_cast<double>(WeightsLayout(model).size));
  }
  const double products = StepProducts(model, Padded);
  const double gates = static_cast<double>(GateCount(model.body.cell)) * PaddedUnits(model);
  const double head =
      Padded(model.head.dense + model.body.layers.back().units) * Padded(model.head.outputs);
  const double heads = model.scores_every_step() ? Steps(recipe) * HeadProducts(recipe) : head;
  const double embedding = model.input.kind == InputKind::kTokens
                               ? static_cast<double>(model.input.width * model.head.outputs)
                               : 0;
  return (Steps(recipe) * ((6 * products) + (kGateCost * gates))) + (6 * heads) +
         (update * (products + head + embedding));
}

Index SequentialSteps(const Recipe& recipe) {
  return recipe.window * std::ssize(recipe.model.body.layers) * recipe.model.directions();
}

std::string_view CudnnObstacle(const Recipe& recipe) {
  constexpr Index kMostSteps = 65'535;
  const Architecture& model = recipe.model;
  const auto is_relu = [](const Layer& layer) { return layer.activation == Activation::kRelu; };
  if (model.body.cell == Cell::kPeepholeLstm) return "cuDNN has no peepholes";
  if (model.body.cell != Cell::kRnn && std::ranges::any_of(model.body.layers, is_relu)) {
    return "cuDNN has no relu in gated cells";
  }
  if (recipe.window > kMostSteps) return "cuDNN takes at most 65,535 steps";
  return {};
}

Index NativeSeats(const Recipe& recipe) {
  constexpr double kBytesForHelpers = 128e6;
  const Partition partition(recipe);
  return std::min(partition.shards,
                  1 + static_cast<Index>(kBytesForHelpers / SeatBytes(recipe, partition)));
}

double TransitMemoryBytes(const Recipe& recipe) {
  constexpr double kCopiesOfTheWeights = 15;
  return kFloatBytes * kCopiesOfTheWeights * static_cast<double>(WeightsLayout(recipe.model).size);
}

double NativeMemoryBytes(const Recipe& recipe) {
  const Partition partition(recipe);
  // Weights, their transposes, two moments and the shards.
  const auto copies = static_cast<double>(4 + partition.shards);
  return TrainerBytes(recipe) + TransitMemoryBytes(recipe) +
         (kFloatBytes * copies * PaddedWeights(recipe.model)) +
         (static_cast<double>(NativeSeats(recipe)) * SeatBytes(recipe, partition));
}

double LibtorchMemoryBytes(const Recipe& recipe) {
  const Architecture& model = recipe.model;
  const auto batch = static_cast<double>(recipe.batch_size);
  const double lasting =
      TrainerBytes(recipe) + TransitMemoryBytes(recipe) +
      (kFloatBytes * ((11 * PaddedWeights(model)) + (batch * HeadFloats(recipe))));
  if (model.body.kind == BodyKind::kConvolutional)
    return lasting + (kFloatBytes * 6 * batch * ImageSizes(model).activations);
  // Autograd keeps several tensors for each gate, and a few kilobytes of graph for each step.
  const double per_window =
      kFloatBytes *
      ((8 * static_cast<double>(GateCount(model.body.cell) + 1) * PaddedUnits(model)) +
       (4 * Padded(model.input.width)));
  const double graph =
      24e3 * static_cast<double>(std::ssize(model.body.layers) * model.directions());
  return lasting + (static_cast<double>(recipe.window) * (graph + (per_window * batch)));
}

double GpuMemoryBytes(const Recipe& recipe) {
  // The workspaces of cuBLAS and cuDNN, and the allocator's part-filled segments.
  constexpr double kBytesForLibraries = 160e6;
  // A graph keeps its memory to itself, apart from what steps outside it and forecasts use.
  constexpr double kPools = 2;
  const Architecture& model = recipe.model;
  // For each unit: cuDNN's reserve and workspace, then outputs, masks and their gradients.
  const double per_unit = (4 * static_cast<double>(GateCount(model.body.cell) + 1)) + 8;
  const double per_step =
      (per_unit * PaddedUnits(model)) + (4 * static_cast<double>(model.input.width));
  const double per_window =
      HeadFloats(recipe) + (model.body.kind == BodyKind::kConvolutional
                                ? 6 * ImageSizes(model).activations
                                : per_step * static_cast<double>(recipe.window));
  const double weights = PaddedWeights(model);
  const double step = (per_window * static_cast<double>(recipe.batch_size)) + (3 * weights);
  // The weights, their gradient, two moments and their roles last from step to step.
  return kBytesForLibraries + (kFloatBytes * ((5 * weights) + (kPools * step)));
}

}  // namespace trawl
