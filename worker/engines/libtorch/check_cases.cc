#include "worker/engines/libtorch/check_cases.h"

#include <algorithm>
#include <iterator>
#include <utility>

namespace trawl::libtorch {
namespace {

// The sizes are odd, and differ from one another, so that a transposed tensor cannot pass.
Recipe SmallModel(Task task, Cell cell, std::vector<Layer> layers = {{7}, {18}}) {
  Recipe recipe{.model = ArchitectureFor(task),
                .window = task == Task::kImage ? 1 : 9,
                .batch_size = 5,
                .optimizer = Optimizer::kSgd,
                .learning_rate = 0.1,
                .dropout = 0.2};
  recipe.model.input.width = 3;
  recipe.model.body.cell = cell;
  recipe.model.body.layers = std::move(layers);
  recipe.model.head.outputs = task == Task::kForecast ? 2 : 5;
  return recipe;
}

// Every cell and optimiser. cuDNN has one algorithm for narrow layers and another for wide ones,
// and LibTorch mixes the two from 129 to 192 units.
std::vector<CheckCase> CellCases() {
  const auto make = [](Cell cell, std::vector<Layer> layers, Optimizer optimizer, double rate) {
    Recipe recipe = SmallModel(Task::kForecast, cell, std::move(layers));
    recipe.optimizer = optimizer;
    recipe.learning_rate = rate;
    return recipe;
  };
  Recipe bidirectional = make(Cell::kLstm, {{7}, {18}}, Optimizer::kAdam, 0.01);
  bidirectional.model.body.bidirectional = true;
  bidirectional.model.head.dense = 6;
  bidirectional.l2 = 0.001;
  bidirectional.clip_norm = 0.5;
  // The libraries have kernels of their own for a matrix that is one row or one column.
  Recipe vectors = make(Cell::kLstm, {{7}}, Optimizer::kSgd, 0.1);
  vectors.model.input.width = 1;
  vectors.model.head.outputs = 1;
  vectors.batch_size = 1;
  vectors.dropout = 0;
  return {{"a bidirectional LSTM", bidirectional},
          {"a wide LSTM", make(Cell::kLstm, {{200}, {130}}, Optimizer::kSgd, 0.1)},
          {"an LSTM with a batch of one", vectors},
          {"a GRU", make(Cell::kGru, {{7}, {18}}, Optimizer::kRmsprop, 0.003)},
          {"an RNN", make(Cell::kRnn, {{7, Activation::kRelu}, {18}}, Optimizer::kAdadelta, 1)}};
}

// Each way to scale and cut a window, with each loss. Those with a `min_history` also get padded
// windows, windows of unequal weight, and gaps among their targets.
std::vector<CheckCase> ForecastHeadCases() {
  Recipe segments = SmallModel(Task::kForecast, Cell::kGru, {{18}});
  segments.model.input.anchor = Anchor::kNone;
  segments.model.input.scaling = Scaling::kWindow;
  segments.model.input.segment = 3;
  segments.model.head.loss = Loss::kQuantile;
  segments.model.head.linear_rows = segments.window;
  segments.averaging = 0.9;
  segments.min_history = 1;
  Recipe anchored = SmallModel(Task::kForecast, Cell::kLstm);
  anchored.model.input.scaling = Scaling::kWindow;
  anchored.model.input.segment = 4;  // The first is short.
  anchored.model.body.bidirectional = true;
  anchored.model.head.dense = 6;
  anchored.model.head.linear_rows = anchored.window;
  anchored.learning_rate = 0.02;
  anchored.min_history = 1;
  Recipe linear = SmallModel(Task::kForecast, Cell::kLstm, {});
  linear.model.input.scaling = Scaling::kGlobal;
  linear.model.body.kind = BodyKind::kNone;
  linear.model.head.loss = Loss::kMae;
  linear.model.head.linear_rows = linear.window;
  linear.averaging = 0.9;
  linear.min_history = 1;
  return {{"a GRU over segments", segments},
          {"an anchored LSTM over segments", anchored},
          {"a linear model", linear}};
}

// Each head that predicts classes, with each way to feed it.
std::vector<CheckCase> ClassHeadCases() {
  Recipe pooled = SmallModel(Task::kClassify, Cell::kGru);
  pooled.model.body.bidirectional = true;
  pooled.model.head.pooling = Pooling::kMean;
  Recipe labeller = SmallModel(Task::kLabel, Cell::kLstm);
  labeller.model.body.bidirectional = true;
  Recipe pieces = SmallModel(Task::kLabel, Cell::kRnn);
  pieces.model.head.dense = 6;
  pieces.carries_state = true;
  Recipe sampled = SmallModel(Task::kLanguage, Cell::kLstm, {{18}});
  sampled.model.head.outputs = 30;
  sampled.learning_rate = 1;
  sampled.carries_state = true;
  sampled.softmax_samples = 8;
  sampled.decay = {.factor = 0.5, .after = 2, .steps_per_epoch = 3};
  Recipe full_softmax = SmallModel(Task::kLanguage, Cell::kGru);
  full_softmax.carries_state = true;
  full_softmax.averaging = 0.9;
  Recipe augmented = SmallModel(Task::kImage, Cell::kLstm);
  augmented.model.input.side = 11;
  augmented.model.head.dense = 6;
  augmented.augmentation = {.flip = true, .zoom = 0.2, .shear = 0.2};
  Recipe plain = SmallModel(Task::kImage, Cell::kLstm, {{4}});
  plain.model.input.side = 6;
  plain.model.body.kernel = 5;
  plain.averaging = 0.9;
  return {{"a classifier", SmallModel(Task::kClassify, Cell::kLstm)},
          {"a pooled classifier", pooled},
          {"a labeller", labeller},
          {"a labeller that carries its state", pieces},
          {"a language model", sampled},
          {"a language model with a full softmax", full_softmax},
          {"an image classifier", augmented},
          {"an image classifier with one layer", plain}};
}

}  // namespace

std::vector<CheckCase> CheckCases() {
  std::vector<CheckCase> cases = CellCases();
  std::ranges::move(ForecastHeadCases(), std::back_inserter(cases));
  std::ranges::move(ClassHeadCases(), std::back_inserter(cases));
  return cases;
}

}  // namespace trawl::libtorch
