#include "common/dataset/examples.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

#include "common/base/elementary.h"
#include "common/base/error.h"
#include "common/base/text.h"

namespace trawl {
namespace {

// `values` is [rows][columns]. NaNs do not count.
template <typename T>
std::vector<Scale> FitColumns(std::span<const T> values, Index columns) {
  const auto average = [&](const auto& function) {
    std::vector<double> sums(columns);
    std::vector<double> counts(columns);
    for (std::span<const T> rest = values; !rest.empty(); rest = rest.subspan(columns)) {
      for (Index c = 0; c < columns; ++c) {
        if (std::isnan(rest[c])) continue;
        sums[c] += function(rest[c], c);
        counts[c] += 1;
      }
    }
    for (Index c = 0; c < columns; ++c) sums[c] /= std::max(counts[c], 1.0);
    return sums;
  };
  const std::vector<double> means = average([](double x, Index) { return x; });
  const std::vector<double> variances =
      average([&](double x, Index c) { return (x - means[c]) * (x - means[c]); });

  std::vector<Scale> scales(columns);
  for (Index c = 0; c < columns; ++c) {
    const double deviation = std::sqrt(variances[c]);
    // Less than that is the rounding of a constant column's mean.
    const bool varies = deviation > 1e-9 * std::abs(means[c]);
    scales[c] = {.mean = means[c], .deviation = varies ? deviation : 0};
  }
  return scales;
}

double Sum(const std::vector<Index>& counts) {
  return std::accumulate(counts.begin(), counts.end(), 0.0);
}

}  // namespace

std::vector<Scale> FitScales(const Corpus& corpus) {
  const Index columns = std::ssize(corpus.columns);
  const Index values = corpus.RowsOf(Part::kTrain).end * columns;
  if (corpus.task != Task::kImage)
    return FitColumns(std::span(corpus.values).first(values), columns);
  return FitColumns(std::span(corpus.pixels).first(values * corpus.side * corpus.side), columns);
}

Examples::Examples(Corpus corpus) {
  scales_ = FitScales(corpus);
  Adopt(std::move(corpus));
  for (const Part part : kParts) {
    if (outline_.LabelsOf(part).size() == 0 || Sum(ClassSizes(part)) > 0) continue;
    throw BadInput("no row of the ", Name(part),
                   " part has a class; remove those rows, or change the split");
  }
}

Examples::Examples(Corpus corpus, std::span<const Scale> scales) {
  scales_.assign(scales.begin(), scales.end());
  Adopt(std::move(corpus));
}

void Examples::Adopt(Corpus corpus) {
  constexpr double kLargest = 1e15;
  shape_ = corpus.shape();
  std::ranges::transform(kParts, class_sizes_.begin(),
                         [&](Part part) { return corpus.CountClasses(part); });
  values_ = std::move(corpus.values);
  labels_ = std::move(corpus.labels);
  pixels_ = std::move(corpus.pixels);
  for (std::span<float> rest = values_; !rest.empty(); rest = rest.subspan(shape_.columns)) {
    for (Index c = 0; c < shape_.columns; ++c) {
      const double z = std::isnan(rest[c]) ? 0 : (rest[c] - scales_[c].mean) / scales_[c].divisor();
      if (std::abs(z) > kLargest) {
        throw BadInput("column ", Quoted(corpus.columns[c]),
                       " has values too far apart to train on; remove the outliers");
      }
      rest[c] = static_cast<float>(z);
    }
  }
  outline_ = {.task = corpus.task, .ends = std::move(corpus.ends), .sequences = corpus.sequences};
}

void Examples::List(Part part, Index /*window*/, std::vector<Index>& items) const {
  const RowRange sequences = outline_.sequences.rows(part);
  items.resize(sequences.size());
  std::iota(items.begin(), items.end(), sequences.begin);
}

Window Examples::WindowOf(Index item, Index /*window*/) const {
  const RowRange rows = outline_.RowsOf(item);
  const Index first_label = rows.begin + outline_.LabelsOf(Part::kTrain).begin;
  return {.origin = rows.end,
          .steps = rows.size(),
          .label = ScoresEveryStep(shape_.task) ? first_label : item};
}

double Examples::TrainingTargets(Index /*window*/) const { return Sum(ClassSizes(Part::kTrain)); }

void Examples::Score(const Window& window, std::span<const float> outputs, ErrorSums& sums) const {
  for (Index t = 0; t < (ScoresEveryStep(shape_.task) ? window.steps : 1); ++t) {
    const std::int32_t label = labels_[window.label + t];
    if (label == kNoLabel) continue;
    const Guess guess = Guess::At(outputs, t);
    sums.loss += guess.loss;
    sums.correct += guess.choice == static_cast<float>(label) ? 1 : 0;
    sums.count += 1;
  }
}

ErrorSums Examples::ScoreBaseline(Part part) const {
  std::vector<Index> seen = ClassSizes(Part::kTrain);
  for (Index& count : seen) count = std::max<Index>(count, 1);  // So that no class is impossible.
  const double all_seen = Sum(seen);
  const std::vector<double> counts(ClassSizes(part).begin(), ClassSizes(part).end());
  ErrorSums sums{.count = Sum(ClassSizes(part)),
                 .correct = counts[std::ranges::max_element(seen) - seen.begin()]};
  for (Index c = 0; c < shape_.classes; ++c)
    sums.loss += counts[c] * Log(all_seen / static_cast<double>(seen[c]));
  return sums;
}

}  // namespace trawl
