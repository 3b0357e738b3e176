#pragma once

#include <cstdint>
#include <vector>

#include "common/base/integers.h"
#include "common/base/task.h"

namespace trawl {

enum class Cell : std::uint8_t { kLstm, kGru, kRnn, kPeepholeLstm };
enum class Activation : std::uint8_t { kTanh, kRelu };
enum class Optimizer : std::uint8_t { kAdam, kSgd, kRmsprop, kAdadelta };

// With kLast, the window's last target value is subtracted from the target column on the way in
// and added to the forecast on the way out.
enum class Anchor : std::uint8_t { kLast, kNone };

// What the head reads of the top layer, unless it scores every step.
enum class Pooling : std::uint8_t { kLast, kMean };

constexpr Index GateCount(Cell cell) {
  if (cell == Cell::kRnn) return 1;
  return cell == Cell::kGru ? 3 : 4;
}

struct Layer {
  Index units = 1;  // Or a convolution's filters.
  // Takes the place of tanh in the cell's equations. Gates are always sigmoid.
  Activation activation = Activation::kTanh;
};

// Recurrent layers, or for images convolutions that each end in relu and 2 × 2 max pooling; then
// `dense` relu units, if any; then linear outputs, which are the classes' logits unless it
// forecasts.
struct Architecture {
  Cell cell = Cell::kLstm;
  Index inputs = 1;  // For a language, the width of its embedding.
  std::vector<Layer> layers;
  bool bidirectional = false;
  Index dense = 0;
  Index outputs = 1;
  Anchor anchor = Anchor::kLast;
  Task task = Task::kForecast;
  Pooling pooling = Pooling::kLast;
  Index side = 0;    // Of an image.
  Index kernel = 3;  // A convolution's side.

  Index directions() const { return bidirectional ? 2 : 1; }
  bool reads_last_step() const { return !ScoresEveryStep(task) && pooling == Pooling::kLast; }
  // Of the image that a convolution reads; past the last, that the head does.
  Index SideAt(Index layer) const { return side >> layer; }
};

// After `after` epochs, each epoch's learning rate is `factor` times that of the one before.
struct Decay {
  double factor = 1;
  Index after = 1;
  Index steps_per_epoch = 1;  // Only the data can tell, so a worker fills it in.
};

// The most that a training image is changed by.
struct Augmentation {
  bool flip = false;
  double zoom = 0;
  double shear = 0;
};

// Everything that decides how a run trains. The epoch count is not here: nothing depends on it.
struct Recipe {
  Architecture model;
  Index window = 1;  // Steps in the longest sequence.
  Index batch_size = 1;
  Optimizer optimizer = Optimizer::kAdam;
  double learning_rate = 0.001;
  double dropout = 0;
  double l2 = 0;
  double clip_norm = 0;  // 0 for none.
  std::uint64_t seed = 0;
  double fill = 1;  // The share of `window` that the average one takes up.
  // Windows are pieces of longer sequences, and each starts from the state that the last ended in.
  bool carries_state = false;
  Index softmax_samples = 0;  // 0 to train on every class.
  Decay decay;
  Augmentation augmentation;

  // The classes in the longest window, unless it forecasts.
  Index targets_per_window() const { return ScoresEveryStep(model.task) ? window : 1; }
  // [batch_size][layer][h, c][units]. Only an LSTM has a use for c.
  Index carried_floats() const {
    Index units = 0;
    for (const Layer& layer : model.layers) units += layer.units;
    return carries_state ? batch_size * 2 * units : 0;
  }
};

}  // namespace trawl
