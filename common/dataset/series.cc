#include "common/dataset/series.h"

#include <algorithm>
#include <cmath>

#include "common/base/error.h"
#include "common/base/text.h"

namespace trawl {

Scale FitScale(const Dataset& dataset, Index column) {
  // Measured from the first value, so that a constant column gives exactly zero.
  const double first = dataset.values[column];
  const auto average = [&](const auto& function) {
    auto gap = column == 0 ? dataset.gaps.begin() : dataset.gaps.end();
    double sum = 0;
    double count = 0;
    for (const Group& group : dataset.Groups()) {
      for (Index row = group.rows.begin; row < group.rows.begin + group.split.train; ++row) {
        while (gap != dataset.gaps.end() && *gap < row) ++gap;
        if (gap != dataset.gaps.end() && *gap == row) continue;
        sum += function(dataset.values[(row * std::ssize(dataset.columns)) + column] - first);
        count += 1;
      }
    }
    return sum / count;
  };
  const double mean = average([](double x) { return x; });
  const double variance = average([&](double x) { return (x - mean) * (x - mean); });
  return {.mean = first + mean, .deviation = std::sqrt(variance)};
}

std::vector<Scale> FitScales(const Dataset& dataset) {
  std::vector<Scale> scales(dataset.columns.size());
  for (Index c = 0; c < std::ssize(scales); ++c) scales[c] = FitScale(dataset, c);
  return scales;
}

Series::Series(const Dataset& dataset) : Series(dataset, FitScales(dataset)) {
  const std::string name = Quoted(dataset.columns[0]);
  if (scales_[0].deviation == 0) {
    throw BadInput("column ", name, " is ", FormatNumber(scales_[0].mean),
                   " in every training row, so there is nothing to learn; choose another target");
  }
  for (const Part part : {Part::kValidation, Part::kTest}) {
    if (shape_.Windows(part, 1) > 0 && KnownWindows(part, 1) == 0) {
      throw BadInput("column ", name, " is missing in every row of the ", Name(part),
                     " part; remove those rows, or change the split");
    }
  }
}

Series::Series(const Dataset& dataset, std::span<const Scale> scales) : groups_(dataset.Groups()) {
  shape_ = dataset.shape();
  scales_.assign(scales.begin(), scales.end());
  // Beyond this, a squared error would overflow float32.
  constexpr double kLargest = 1e15;
  const Index rows = groups_.back().rows.begin + groups_.back().split.total();
  values_.resize(rows * shape_.columns);
  for (Index column = 0; column < shape_.columns; ++column) {
    const Scale& scale = scales[column];
    for (Index at = column; at < std::ssize(values_); at += shape_.columns) {
      const double z = (dataset.values[at] - scale.mean) / scale.divisor();
      if (!std::isfinite(scale.deviation) || !(std::abs(z) < kLargest)) {
        throw BadInput("column ", Quoted(dataset.columns[column]),
                       " has values too far apart to train on; remove the outliers");
      }
      values_[at] = static_cast<float>(z);
    }
  }
  if (!dataset.gaps.empty()) known_.assign(dataset.rows(), 1);
  for (const Index gap : dataset.gaps) known_[gap] = 0;
}

double Series::KnownWindows(Part part, Index window) const {
  const Index horizon = shape_.horizon;
  Index targets = 0;
  for (const Group& group : groups_) {
    const auto [begin, end] = group.Origins(part, window, horizon);
    if (known_.empty() || begin == end) {
      targets += (end - begin) * horizon;
      continue;
    }
    for (Index row = begin; row < end + horizon - 1; ++row) {
      // The windows that have it as a target.
      if (known(row)) targets += std::min(row + 1, end) - std::max(row + 1 - horizon, begin);
    }
  }
  return static_cast<double>(targets) / static_cast<double>(horizon);
}

void Series::List(Part part, Index window, std::vector<Index>& items) const {
  items.clear();
  items.reserve(shape_.Windows(part, window));
  for (const Group& group : groups_) {
    const auto [begin, end] = group.Origins(part, window, shape_.horizon);
    for (Index origin = begin; origin < end; ++origin) items.push_back(origin);
  }
}

void Series::Score(const Window& window, std::span<const float> outputs, ErrorSums& sums) const {
  for (Index step = 0; step < shape_.horizon; ++step) {
    if (!known(window.origin + step)) continue;
    const double error = static_cast<double>(outputs[step]) - target(window.origin + step);
    sums.loss += error * error;
    sums.absolute += std::abs(error);
    sums.count += 1;
  }
}

ErrorSums Series::ScoreBaseline(Part part) const {
  ErrorSums sums;
  std::vector<Index> origins;
  List(part, 1, origins);
  std::vector<float> forecast(shape_.horizon);
  for (const Index origin : origins) {
    std::ranges::fill(forecast, target(origin - 1));
    Score({.origin = origin}, forecast, sums);
  }
  return sums;
}

}  // namespace trawl
