#include <algorithm>
#include <array>
#include <nlohmann/json.hpp>
#include <string>
#include <utility>
#include <vector>

#include "cli/export/export.h"
#include "cli/export/onnx_graph.h"
#include "cli/export/portable.h"
#include "common/base/error.h"

namespace trawl::cli {
namespace {

using Shape = OnnxGraph::Shape;

struct Operator {
  const char* name;
  std::vector<Index> gates;  // Trawl's number for each of ONNX's gates.
  std::vector<std::string> activations;
};

Operator OperatorOf(Cell cell, Activation activation) {
  const std::string f = activation == Activation::kRelu ? "Relu" : "Tanh";
  if (cell == Cell::kRnn) return {.name = "RNN", .gates = {0}, .activations = {f}};
  if (cell == Cell::kGru) return {.name = "GRU", .gates = {1, 0, 2}, .activations = {"Sigmoid", f}};
  return {.name = "LSTM", .gates = {0, 3, 1, 2}, .activations = {"Sigmoid", f, f}};
}

class Exporter {
 public:
  explicit Exporter(const TrainedModel& model)
      : model_(model), architecture_(model.recipe.model), layout_(architecture_) {}

  std::string Export() && {
    if (architecture_.head.kind == HeadKind::kForecast) {
      Forecast();
    } else {
      const std::string logits = Head(
          architecture_.body.kind == BodyKind::kConvolutional ? Convolve() : Recur(Sequences()));
      Shape shape{architecture_.head.outputs};
      if (architecture_.scores_every_step()) shape.insert(shape.begin(), OnnxGraph::kSteps);
      graph_.Output("probabilities", shape, graph_.Apply("Softmax", {logits}));
    }
    return std::move(graph_).Finish({{"trawl", Dump(About(model_))}});
  }

 private:
  void Forecast() {
    const std::string rows =
        graph_.Input("rows", {model_.recipe.window, architecture_.input.width});
    const std::string shift = Shift(rows);
    std::string x = Head(Recur(Scaled(rows, shift)));
    x = graph_.Apply(
        "Mul", {x, graph_.Floats("target_scale", {1}, std::array{EachColumn(&Scale::divisor)[0]})});
    const std::string level = graph_.Apply("Gather", {shift, graph_.Integers({0})}, {{"axis", 2}});
    x = graph_.Apply("Add", {x, graph_.Apply("Flatten", {level})});
    graph_.Output("forecast", {architecture_.head.outputs}, x);
  }

  // [batch][steps][inputs]
  std::string Sequences() {
    if (!layout_.embedding)
      return Scaled(graph_.Input("rows", {OnnxGraph::kSteps, architecture_.input.width}), Means());
    return graph_.Apply(
        "Gather", {Stored(*layout_.embedding), graph_.IntegerInput("tokens", {OnnxGraph::kSteps})});
  }

  // This and the next give what the head reads, with the batch first.
  std::string Convolve() {
    const Index side = architecture_.input.side;
    const Index kernel = architecture_.body.kernel;
    std::string x =
        Scaled(graph_.Input("pixels", {side, side, architecture_.input.width}), Means());
    x = graph_.Apply("Transpose", {x}, {{"perm", Shape{0, 3, 1, 2}}});
    for (const AffineTensors& convolution : layout_.convolutions) {
      const TensorSpec& filters = layout_.tensors[convolution.kernel];
      const TensorSpec& bias = layout_.tensors[convolution.bias];
      x = graph_.Apply(
          "Conv",
          {x,
           graph_.Floats(filters.name, {bias.size(), filters.rows.blocks, kernel, kernel},
                         Transposed(filters, model_.weights)),
           graph_.Floats(bias.name, {bias.size()}, Transposed(bias, model_.weights))},
          {{"auto_pad", "SAME_UPPER"}});
      x = graph_.Apply("MaxPool", {graph_.Apply("Relu", {x})},
                       {{"kernel_shape", Shape{2, 2}}, {"strides", Shape{2, 2}}});
    }
    return graph_.Apply("Flatten", {x});
  }

  std::string Recur(std::string x) {
    const OnnxGraph::Attributes swap_axes{{"perm", Shape{1, 0, 2}}};
    x = graph_.Apply("Transpose", {x}, swap_axes);
    for (std::size_t layer = 0; layer < layout_.cells.size(); ++layer) x = Recurrent(layer, x);
    if (architecture_.reads_last_step()) return x;
    if (architecture_.scores_every_step()) return graph_.Apply("Transpose", {x}, swap_axes);
    return graph_.Apply("ReduceMean", {x}, {{"axes", Shape{0}}, {"keepdims", 0}});
  }

  std::string Head(std::string x) {
    for (const AffineTensors& dense : layout_.head) {
      x = graph_.Apply("Add",
                       {graph_.Apply("MatMul", {x, Stored(dense.kernel)}), Stored(dense.bias)});
      if (&dense != &layout_.head.back()) x = graph_.Apply("Relu", {x});
    }
    return x;
  }

  std::string Means() {
    return graph_.Floats("mean", {architecture_.input.width}, EachColumn(&Scale::mean));
  }

  std::string Scaled(const std::string& x, const std::string& shift) {
    return graph_.Apply(
        "Div", {graph_.Apply("Sub", {x, shift}),
                graph_.Floats("scale", {architecture_.input.width}, EachColumn(&Scale::divisor))});
  }

  std::vector<float> EachColumn(auto member) const {
    std::vector<float> values(model_.scales.size());
    std::ranges::transform(
        model_.scales, values.begin(), [](double x) { return static_cast<float>(x); }, member);
    return values;
  }

  // [batch][1][columns]: each column's mean, but for an anchored target, its last value.
  std::string Shift(const std::string& rows) {
    std::vector<float> means = EachColumn(&Scale::mean);
    std::vector<float> anchored(means.size());
    if (architecture_.input.anchor == Anchor::kLast) {
      anchored[0] = 1;
      means[0] = 0;
    }
    const Shape shape{architecture_.input.width};
    const std::string last = graph_.Apply("Gather", {rows, graph_.Integers({-1})}, {{"axis", 1}});
    const std::string anchors =
        graph_.Apply("Mul", {last, graph_.Floats("anchored", shape, anchored)});
    return graph_.Apply("Add", {anchors, graph_.Floats("mean", shape, means)});
  }

  std::string Stored(TensorId id) {
    const TensorSpec& tensor = layout_.tensors[id];
    return graph_.Floats(tensor.name, {tensor.rows.size(), tensor.columns.size()},
                         std::span(model_.weights).subspan(tensor.offset, tensor.size()));
  }

  // From [steps][batch][inputs] to [steps][batch][directions·units]; or for a head that reads only
  // the last step, without them.
  std::string Recurrent(std::size_t l, const std::string& x) {
    const Layer& layer = architecture_.body.layers[l];
    const Cell cell = architecture_.body.cell;
    const Operator op = OperatorOf(cell, layer.activation);
    const Index gates = GateCount(cell) * layer.units;

    // ONNX's names. Each holds one direction and then the other.
    std::vector<float> w;
    std::vector<float> r;
    std::vector<float> b;
    std::vector<float> p;
    std::vector<std::string> activations;
    const auto append = [&](std::vector<float>& to, TensorId id, const std::vector<Index>& order) {
      std::ranges::copy(Transposed(layout_.tensors[id], model_.weights, order),
                        std::back_inserter(to));
    };
    for (const CellTensors& direction : layout_.cells[l]) {
      append(w, direction.input.kernel, op.gates);
      append(r, direction.recurrent, op.gates);
      append(b, direction.input.bias, op.gates);
      if (direction.extra && cell == Cell::kGru) {
        append(b, *direction.extra, op.gates);
      } else {
        b.resize(b.size() + gates);
        if (direction.extra) append(p, *direction.extra, {0, 2, 1});
      }
      std::ranges::copy(op.activations, std::back_inserter(activations));
    }

    const Index directions = architecture_.directions();
    const auto stored = [&](const char* name, Shape shape, const std::vector<float>& values) {
      shape.insert(shape.begin(), directions);
      return graph_.Floats(Concat("layer", l, ".", name), shape, values);
    };
    std::vector<std::string> inputs{x, stored("W", {gates, std::ssize(w) / directions / gates}, w),
                                    stored("R", {gates, layer.units}, r),
                                    stored("B", {2 * gates}, b)};
    if (!p.empty()) inputs.insert(inputs.end(), {"", "", "", stored("P", {3 * layer.units}, p)});
    OnnxGraph::Attributes attributes{{"hidden_size", layer.units},
                                     {"direction", directions == 2 ? "bidirectional" : "forward"},
                                     {"activations", activations}};
    if (cell == Cell::kGru) attributes["linear_before_reset"] = 1;

    // The first output is [steps][directions][batch][units], and the second the final states.
    const bool last = l + 1 == layout_.cells.size() && architecture_.reads_last_step();
    std::string y = graph_.Apply(op.name, inputs, attributes, last ? 1 : 0);
    y = graph_.Apply("Transpose", {y}, {{"perm", last ? Shape{1, 0, 2} : Shape{0, 2, 1, 3}}});
    const Index width = directions * layer.units;
    return graph_.Apply("Reshape",
                        {y, graph_.Integers(last ? Shape{0, width} : Shape{0, 0, width})});
  }

  const TrainedModel& model_;
  const Architecture& architecture_;
  const WeightsLayout layout_;
  OnnxGraph graph_;
};

}  // namespace

std::string ToOnnx(const TrainedModel& model) { return Exporter(model).Export(); }

}  // namespace trawl::cli
