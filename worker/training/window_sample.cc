#include "worker/training/window_sample.h"

#include <algorithm>
#include <cmath>
#include <functional>
#include <limits>
#include <numeric>
#include <optional>

#include "common/base/random.h"

namespace trawl {
namespace {

// Finding a window's shift reads all of it, so very long windows are sampled more thinly.
constexpr Index kMostRowsRead = 30'000'000;

// Fills `window` with the rows before `origin`, padded in front as LinearProblem describes.
void ReadWindow(std::span<const float> values, Index origin, Index season,
                std::span<double> window) {
  const Index period = origin >= season ? season : 1;
  Index row = origin - std::ssize(window);
  for (double& value : window) {
    value = values[row >= 0 ? row : period - 1 - ((-row - 1) % period)];
    ++row;
  }
}

double Shift(const LinearProblem& problem, std::span<const double> window) {
  if (problem.anchored) return window.back();
  if (!problem.scales_windows) return 0;
  return std::accumulate(window.begin(), window.end(), 0.0) / std::ssize(window);
}

// `window` is scratch space of the problem's window length.
std::optional<SampledWindow> TakeWindow(const LinearProblem& problem, Index index, Index origin,
                                        Index rows, std::span<double> window) {
  const TrainingSeries& series = problem.series[index];
  ReadWindow(series.values, origin, problem.season, window);
  const bool constant = std::ranges::adjacent_find(window, std::not_equal_to()) == window.end();
  if (constant && problem.scales_windows) return std::nullopt;
  const double shift = Shift(problem, window);

  SampledWindow sampled{.series = index, .origin = origin};
  const Index end = std::min(origin + problem.horizon, std::ssize(series.values));
  bool has_target = false;
  sampled.targets.reserve(end - origin);
  for (Index row = origin; row < end; ++row) {
    const bool known = series.known.empty() || series.known[row] != 0;
    has_target = has_target || known;
    sampled.targets.push_back(known ? (series.values[row] - shift) * series.weight
                                    : std::numeric_limits<double>::quiet_NaN());
  }
  if (!has_target) return std::nullopt;
  sampled.inputs.reserve(rows);
  for (const double value : window.last(rows))
    sampled.inputs.push_back((value - shift) * series.weight);
  return sampled;
}

Index FirstOrigin(const LinearProblem& problem) { return std::max<Index>(problem.least_rows, 1); }

}  // namespace

Index CountOrigins(const LinearProblem& problem, const TrainingSeries& series) {
  if (!std::isfinite(series.weight) || series.weight <= 0) return 0;
  return std::max<Index>(std::ssize(series.values) - FirstOrigin(problem), 0);
}

Index CountOrigins(const LinearProblem& problem) {
  Index count = 0;
  for (const TrainingSeries& series : problem.series) count += CountOrigins(problem, series);
  return count;
}

std::vector<SampledWindow> SampleWindows(const LinearProblem& problem, Index rows, Index most) {
  const Index origins = CountOrigins(problem);
  const Index count = std::min({origins, most, DivideUp(kMostRowsRead, problem.window)});
  // Each window is drawn at random from its own stretch of origins, since a fixed stride could
  // always fall on the same part of the season.
  constexpr Random kRandom(0);
  std::vector<SampledWindow> sample;
  std::vector<double> window(problem.window);
  Index series = 0;
  Index passed = 0;  // The origins of the series before `series`.
  for (Index i = 0; i < count; ++i) {
    const Index begin = i * origins / count;
    const Index drawn = begin + kRandom.Below(((i + 1) * origins / count) - begin, i);
    while (drawn - passed >= CountOrigins(problem, problem.series[series])) {
      passed += CountOrigins(problem, problem.series[series++]);
    }
    const Index origin = FirstOrigin(problem) + drawn - passed;
    if (auto taken = TakeWindow(problem, series, origin, rows, window)) {
      sample.push_back(*std::move(taken));
    }
  }
  return sample;
}

}  // namespace trawl
