#pragma once

#include <cstdint>

#include "common/base/random.h"
#include "common/model/recipe.h"

namespace trawl {

// The dropout masks of a run, which every engine must reproduce. A sequence's outputs from a layer
// are numbered [time][direction][unit]; a top layer that is read at its last step has just that
// time. Images have one mask, of the top layer's outputs.
class Dropout {
 public:
  // The 32-bit mixer "lowbias32". The native engine has a vector form of it.
  static constexpr std::uint32_t kMultiplier1 = 0x7FEB352D;
  static constexpr std::uint32_t kMultiplier2 = 0x846CA68B;

  explicit Dropout(const Recipe& recipe)
      : random_(Random(recipe.seed).Fork("dropout")),
        threshold_(static_cast<std::uint32_t>(recipe.dropout * 0x1p32)),
        scale_(static_cast<float>(1 / (1 - recipe.dropout))) {}

  bool enabled() const { return threshold_ > 0; }
  std::uint32_t threshold() const { return threshold_; }
  float scale() const { return scale_; }

  // `row` is the sequence's place in its batch.
  std::uint32_t Key(Index step, Index layer, Index row) const {
    return static_cast<std::uint32_t>(random_.Fork(step).Fork(layer).Bits(row));
  }

  // What to multiply an output by: 0 or scale(). Being constexpr lets a GPU call it.
  constexpr float Factor(std::uint32_t key, Index output) const {
    std::uint32_t x = key + static_cast<std::uint32_t>(output);
    x = (x ^ (x >> 16)) * kMultiplier1;
    x = (x ^ (x >> 15)) * kMultiplier2;
    // The mixer's last round would change only the low bits, which a threshold hardly sees.
    return x >= threshold_ ? scale_ : 0;
  }

 private:
  Random random_;
  std::uint32_t threshold_;
  float scale_;
};

}  // namespace trawl
