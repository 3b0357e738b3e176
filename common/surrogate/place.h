#pragma once

#include <cmath>
#include <limits>
#include <vector>

#include "common/base/integers.h"

namespace trawl {

// A place in the unit cube, which has a side for each parameter that varies.
using Place = std::vector<double>;

// The coordinate of a parameter that a point does not have.
inline constexpr double kAbsent = std::numeric_limits<double>::quiet_NaN();
inline bool IsAbsent(double coordinate) { return std::isnan(coordinate); }

// One side of the cube. It is cut into `cells` equal parts if its parameter has that many values.
struct Dimension {
  Index cells = 0;
  bool ordered = true;  // Whether neighbouring cells are alike.
};

}  // namespace trawl
