#pragma once

#include <cstdint>

#include <span>
#include <string>
#include <vector>

#include "common/dataset/measures.h"

namespace trawl {

// What a model reads in one go: the `steps` rows that end just before `origin`. A forecast's
// targets are the first column of the rows from `origin` on.
struct Window {
  Index origin = 0;
  Index steps = 0;
  Index label = 0;  // Where its class is among the labels, or the first of its steps' classes.
  // It starts from the state that the batch before left at the same place, and not from zeros.
  bool continues = false;
};

struct Scale {
  double mean = 0;
  double deviation = 1;  // 0 for a constant column.

  double divisor() const { return deviation == 0 ? 1 : deviation; }
};

// A data set as engines read it, and what its task makes of their outputs. Immutable, so runs share
// one. An array that the task has no use for is empty.
class TrainingData {
 public:
  static constexpr std::int32_t kNoLabel = -1;

  virtual ~TrainingData() = default;

  const DatasetShape& shape() const { return shape_; }
  const std::vector<Scale>& scales() const { return scales_; }  // [columns]

  const std::vector<float>& values() const { return values_; }  // [rows][columns], z-scored
  const float* row(Index index) const { return &values_[index * shape_.columns]; }

  // For a forecast: 1 for each row, or 0 if its target must not be trained on or scored. Empty if
  // there is no such gap.
  const std::vector<float>& known_rows() const { return known_; }
  bool known(Index index) const { return known_.empty() || known_[index] != 0; }

  // As in a Corpus.
  const std::vector<std::int32_t>& labels() const { return labels_; }
  const std::vector<std::uint8_t>& pixels() const { return pixels_; }

  // An item is a forecast's window, or else a whole sequence. This replaces `items` with a part's.
  virtual void List(Part part, Index window, std::vector<Index>& items) const = 0;
  virtual Window WindowOf(Index item, Index window) const = 0;

  // What turns an engine's summed loss over the training part into a mean.
  virtual double TrainingTargets(Index window) const = 0;

  // Takes what Engine::Predict gives for one window.
  virtual void Score(const Window& window, std::span<const float> outputs,
                     ErrorSums& sums) const = 0;
  // The same for a whole part, from a guess that needs no training.
  virtual ErrorSums ScoreBaseline(Part part) const = 0;
  virtual ErrorUnits units() const { return {}; }

 protected:
  DatasetShape shape_;
  std::vector<Scale> scales_;
  std::vector<float> values_;
  std::vector<float> known_;
  std::vector<std::int32_t> labels_;
  std::vector<std::uint8_t> pixels_;
};

}  // namespace trawl
