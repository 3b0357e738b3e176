#include "common/preprocessing/effects/pooled_regression.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

namespace trawl {
namespace {

constexpr int kIterations = 6;
// A series may always differ from the pool by a twentieth of the weights' usual size.
constexpr double kLeastOwnShare = 0.0025;

// What is left of some evidence once weights with those variances are integrated out. Their
// posterior mean is its moments times the variances.
Evidence Marginal(const Evidence& evidence, std::span<const double> variances) {
  // This keeps a variance of zero out of the divisions, and is too small to change a result.
  constexpr double kVarianceFloor = 1e-60;
  // This outweighs the rounding errors of a matrix whose terms are collinear.
  constexpr double kJitter = 1e-10;
  const Index size = std::ssize(variances);
  std::vector<double> deviations(size);
  for (Index i = 0; i < size; ++i)
    deviations[i] = std::sqrt(std::max(variances[i], kVarianceFloor));
  DenseMatrix scaled(size, size);
  DenseMatrix right(size, size + 1);
  for (Index i = 0; i < size; ++i) {
    for (Index j = 0; j < size; ++j) {
      right[i][j] = deviations[i] * evidence.gram[i][j] * (i == j ? 1 + kJitter : 1);
      scaled[i][j] = right[i][j] * deviations[j];
    }
    right[i][size] = deviations[i] * evidence.moments[i];
  }
  const DenseMatrix solved = SolvePenalised(std::move(scaled), 1, right);
  Evidence marginal(size);
  for (Index i = 0; i < size; ++i) {
    for (Index j = 0; j < size; ++j)
      marginal.gram[i][j] = ((solved[i][j] / deviations[i]) + (solved[j][i] / deviations[j])) / 2;
    marginal.moments[i] = solved[i][size] / deviations[i];
  }
  return marginal;
}

double SumOf(std::span<const double> values, Index first, Index size) {
  return std::accumulate(values.begin() + first, values.begin() + first + size, 0.0);
}

}  // namespace

PooledRegression::PooledRegression(std::vector<TermFamily> families, bool series_differ)
    : families_(std::move(families)), series_differ_(series_differ) {
  for (const TermFamily& family : families_) {
    pooled_variances_.insert(pooled_variances_.end(), family.size, family.most_variance);
    // Starting the deviations lower lets the pool take whatever the series share.
    own_variances_.insert(own_variances_.end(), family.size,
                          series_differ ? kLeastOwnShare * family.most_variance : 0);
  }
  pooled_weights_.resize(pooled_variances_.size());
}

PooledRegression::Balances PooledRegression::Solve(std::span<const Evidence> series) {
  const Index size = std::ssize(pooled_weights_);
  std::vector<Evidence> marginals;
  Evidence sum(size);
  for (const Evidence& one : series) {
    const Evidence& marginal =
        marginals.emplace_back(series_differ_ ? Marginal(one, own_variances_) : one);
    sum.gram += marginal.gram;
    for (Index i = 0; i < size; ++i) sum.moments[i] += marginal.moments[i];
  }
  const Evidence pool = Marginal(sum, pooled_variances_);
  for (Index i = 0; i < size; ++i) pooled_weights_[i] = pooled_variances_[i] * pool.moments[i];

  Balances balances;
  for (Index i = 0; i < size; ++i) {
    balances.pooled.squared_slopes.push_back(pool.moments[i] * pool.moments[i]);
    balances.pooled.curvatures.push_back(pool.gram[i][i]);
    double squares = 0;
    for (const Evidence& marginal : marginals) {
      const double slope = marginal.moments[i] - DotProduct(marginal.gram[i], pooled_weights_);
      squares += slope * slope;
    }
    balances.own.squared_slopes.push_back(squares);
    balances.own.curvatures.push_back(sum.gram[i][i]);
  }
  return balances;
}

void PooledRegression::Fit(std::span<const Evidence> series) {
  for (int iteration = 0; iteration < kIterations; ++iteration) {
    const Balances balances = Solve(series);
    Index first = 0;
    for (const TermFamily& family : families_) {
      const auto update = [&](const Balance& balance, double least,
                              std::vector<double>& variances) {
        const double curvature = SumOf(balance.curvatures, first, family.size);
        const double ratio =
            curvature > 0 ? SumOf(balance.squared_slopes, first, family.size) / curvature : 1;
        std::fill_n(&variances[first], family.size,
                    std::min(std::max(variances[first] * ratio, least), family.most_variance));
      };
      // No variance falls so low that later evidence could not raise it again.
      const double least = 1e-9 * family.most_variance;
      update(balances.pooled, least, pooled_variances_);
      if (series_differ_) {
        update(balances.own, std::max(least, kLeastOwnShare * pooled_variances_[first]),
               own_variances_);
      }
      first += family.size;
    }
  }
  Solve(series);
}

void PooledRegression::Prune(std::span<const Evidence> series) {
  const Balances balances = Solve(series);
  const auto count = static_cast<double>(series.size());
  Index first = 0;
  for (const TermFamily& family : families_) {
    const auto is_supported = [&](const Balance& balance, double variance, double weights) {
      return variance * SumOf(balance.curvatures, first, family.size) >=
             family.least_support * weights;
    };
    const auto size = static_cast<double>(family.size);
    if (!is_supported(balances.pooled, pooled_variances_[first], size) &&
        !is_supported(balances.own, own_variances_[first], size * count)) {
      std::fill_n(&pooled_variances_[first], family.size, 0.0);
      std::fill_n(&own_variances_[first], family.size, 0.0);
    }
    first += family.size;
  }
  Solve(series);
}

std::vector<double> PooledRegression::WeightsOf(const Evidence& series) const {
  std::vector<double> weights = pooled_weights_;
  if (!series_differ_) return weights;
  const Evidence marginal = Marginal(series, own_variances_);
  for (Index i = 0; i < std::ssize(weights); ++i) {
    weights[i] +=
        own_variances_[i] * (marginal.moments[i] - DotProduct(marginal.gram[i], pooled_weights_));
  }
  return weights;
}

}  // namespace trawl
