#pragma once

#include <algorithm>
#include <cstdint>

#include "common/model/architecture.h"

namespace trawl {

enum class Optimizer : std::uint8_t { kAdam, kSgd, kRmsprop, kAdadelta };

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
  Index window = 1;  // Rows in the longest sequence.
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
  // The decay of a running average of the weights, which is what predicts; 0 for none.
  double averaging = 0;
  // A forecast trains on windows with this many rows of their series, and pads the rest; 0 for
  // whole windows only.
  Index min_history = 0;
  Index windows_per_epoch = 0;  // At most, drawn afresh for each epoch; 0 for all.

  // The steps that the body takes over the longest window.
  Index steps() const { return DivideUp(window, model.input.segment); }
  // The rows that a training window needs before its origin.
  Index history() const { return min_history > 0 ? std::min(min_history, window) : window; }
  // How many of the training part's windows an epoch visits.
  Index EpochWindows(Index all) const {
    return windows_per_epoch > 0 ? std::min(windows_per_epoch, all) : all;
  }

  // The classes in the longest window, unless it forecasts.
  Index targets_per_window() const { return model.scores_every_step() ? window : 1; }
  // [batch_size][layer][h, c][units]. Only an LSTM has a use for c.
  Index carried_floats() const {
    Index units = 0;
    for (const Layer& layer : model.body.layers) units += layer.units;
    return carries_state ? batch_size * 2 * units : 0;
  }
};

}  // namespace trawl
