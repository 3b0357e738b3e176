#pragma once

#include <span>
#include <vector>

#include "common/base/random.h"
#include "common/model/recipe.h"

namespace trawl {

// The classes that a sampled softmax sets against the true one, which every engine must reproduce.
// A step's targets share them. A vocabulary is in order of frequency, so class c is drawn with a
// chance in proportion to 1 / (c + 1), or for certain where that would be above 1.
class Candidates {
 public:
  explicit Candidates(const Recipe& recipe);

  // Fills `classes`, which is [softmax_samples], in ascending order and with none twice.
  void Draw(Index step, std::span<Index> classes) const;

  // What to add to each class's logit, the true one's too, so that the full softmax learns the
  // same: minus the logarithm of its chance. Empty for a full softmax.
  const std::vector<float>& corrections() const { return corrections_; }

 private:
  Random random_;
  std::vector<double> chances_up_to_;  // [classes], each one's own included.
  std::vector<float> corrections_;
};

}  // namespace trawl
