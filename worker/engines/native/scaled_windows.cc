#include "worker/engines/native/scaled_windows.h"

#include <algorithm>
#include <cmath>
#include <type_traits>

#include "worker/engines/native/interleaved_sum.h"

namespace trawl::native {
namespace {

// Z-scores one column in place, about its last value if `anchored`. A constant one becomes zeros.
// Its values lie `stride` apart, which may be a constant for the compiler's sake.
// NOLINTNEXTLINE(readability-non-const-parameter): it misses writes at a dependent index.
ScaledWindows::Frame Standardise(float* column, auto stride, Index rows, bool anchored) {
  const auto mean_of = [rows](const auto& term) {
    return InterleavedSum(rows, term) / static_cast<float>(rows);
  };
  // Measured from the last value, so that a constant column gives exactly zero.
  const float last = column[(rows - 1) * stride];
  const float mean = mean_of([&](Index t) { return column[t * stride] - last; });
  const float deviation = std::sqrt(mean_of([&](Index t) {
    const float distance = column[t * stride] - last - mean;
    return distance * distance;
  }));
  const float centre = anchored ? 0 : mean;
  const float factor = deviation > 0 ? 1 / deviation : 0;
  for (Index t = 0; t < rows; ++t)
    column[t * stride] = (column[t * stride] - last - centre) * factor;
  return {.shift = last + centre, .scale = deviation};
}

}  // namespace

ScaledWindows::ScaledWindows(const Recipe& recipe, const TrainingData& data, Index most_windows)
    : input_(recipe.model.input),
      data_(data),
      lead_((RoundUp(recipe.window, input_.segment) - recipe.window) * input_.width),
      values_(most_windows, recipe.steps() * input_.step_width()),
      frames_(most_windows) {}

void ScaledWindows::Read(Bundle bundle) {
  for (Index r = 0; r < std::ssize(bundle); ++r) {
    Copy(bundle[r], rows().row(r));
    frames_[r] = Scale(rows().row(r), bundle[r].steps);
  }
}

void ScaledWindows::Copy(const Window& window, float* to) const {
  for (Index t = 0; t < window.padding; ++t)
    to = std::copy_n(data_.row(window.RowAt(t)), input_.width, to);
  std::copy_n(data_.row(window.RowAt(window.padding)),
              (window.steps - window.padding) * input_.width, to);
}

ScaledWindows::Frame ScaledWindows::Scale(float* rows, Index count) const {
  const Matrix window{.data = rows, .stride = input_.width};
  const bool anchored = input_.anchor == Anchor::kLast;
  if (input_.scaling == Scaling::kWindow) {
    if (input_.width == 1)
      return Standardise(rows, std::integral_constant<Index, 1>(), count, anchored);
    for (Index c = 1; c < input_.width; ++c) Standardise(rows + c, input_.width, count, false);
    return Standardise(rows, input_.width, count, anchored);
  }
  const float anchor = anchored ? *window.row(count - 1) : 0;
  for (Index t = 0; t < count; ++t) *window.row(t) -= anchor;
  return {.shift = anchor};
}

}  // namespace trawl::native
