#include "worker/training/candidates.h"

#include <algorithm>

#include "common/base/elementary.h"

namespace trawl {

Candidates::Candidates(const Recipe& recipe) : random_(Random(recipe.seed).Fork("candidates")) {
  if (recipe.softmax_samples == 0) return;
  const Index classes = recipe.model.head.outputs;
  const auto weight = [](Index c) { return 1 / static_cast<double>(c + 1); };
  auto draws_left = static_cast<double>(recipe.softmax_samples);
  double weight_left = 0;
  for (Index c = classes - 1; c >= 0; --c) weight_left += weight(c);
  for (Index c = 0; c < classes; ++c) {
    const double chance = std::min(draws_left * weight(c) / weight_left, 1.0);
    draws_left -= chance;
    weight_left -= weight(c);
    chances_up_to_.push_back(static_cast<double>(recipe.softmax_samples) - draws_left);
    corrections_.push_back(static_cast<float>(-Log(chance)));
  }
}

// Systematic sampling: a comb, with a tooth for each draw, is laid over the chances at random.
void Candidates::Draw(Index step, std::span<Index> classes) const {
  const double offset = random_.Uniform(step);
  auto found = chances_up_to_.begin();
  for (Index i = 0; i < std::ssize(classes); ++i) {
    found = std::upper_bound(found, chances_up_to_.end() - 1, static_cast<double>(i) + offset);
    classes[i] = found - chances_up_to_.begin();
  }
}

}  // namespace trawl
