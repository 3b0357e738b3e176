#pragma once

#include "common/base/random.h"
#include "common/model/recipe.h"

namespace trawl {

// How one image is augmented: measured from the centre, the pixel at (x, y) is taken from
// (xx·x + xy·y, yy·y).
struct Warp {
  // `row` is the image's place in its batch.
  static Warp Draw(const Recipe& recipe, Index step, Index row) {
    const Random random = Random(recipe.seed).Fork("warp").Fork(step).Fork(row);
    const auto within = [&](double limit, Index counter) {
      return limit * ((2 * random.Uniform(counter)) - 1);
    };
    const auto& [flip, zoom, shear] = recipe.augmentation;
    const double scale = 1 + within(zoom, 0);
    return {.xx = static_cast<float>(flip && random.Uniform(1) < 0.5 ? -scale : scale),
            .xy = static_cast<float>(scale * within(shear, 2)),
            .yy = static_cast<float>(scale)};
  }

  float xx = 1;
  float xy = 0;
  float yy = 1;
};

}  // namespace trawl
