#include "worker/engines/native/scaled_windows.h"

#include <algorithm>
#include <array>
#include <cmath>

namespace trawl::native {
namespace {

// The mean of term(0) to term(count - 1). Four running sums hide the latency of an addition.
float Mean(Index count, const auto& term) {
  std::array<float, 4> sums{};
  Index i = 0;
  for (; i + 4 <= count; i += 4) {
    for (Index j = 0; j < 4; ++j) sums[j] += term(i + j);
  }
  for (; i < count; ++i) sums[0] += term(i);
  return ((sums[0] + sums[1]) + (sums[2] + sums[3])) / static_cast<float>(count);
}

// Z-scores one column in place, about its last value if `anchored`. A constant one becomes zeros.
ScaledWindows::Frame Standardise(Matrix column, Index rows, bool anchored) {
  // Measured from the last value, so that a constant column gives exactly zero.
  const float last = *column.row(rows - 1);
  const float mean = Mean(rows, [&](Index t) { return *column.row(t) - last; });
  const float deviation = std::sqrt(Mean(rows, [&](Index t) {
    const float distance = *column.row(t) - last - mean;
    return distance * distance;
  }));
  const float centre = anchored ? 0 : mean;
  const float factor = deviation > 0 ? 1 / deviation : 0;
  for (Index t = 0; t < rows; ++t) *column.row(t) = (*column.row(t) - last - centre) * factor;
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
    for (Index c = 1; c < input_.width; ++c) Standardise(window.From(0, c), count, false);
    return Standardise(window, count, anchored);
  }
  const float anchor = anchored ? *window.row(count - 1) : 0;
  for (Index t = 0; t < count; ++t) *window.row(t) -= anchor;
  return {.shift = anchor};
}

}  // namespace trawl::native
