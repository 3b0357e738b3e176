#include "worker/training/smoother.h"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace trawl {
namespace {

// Weights smaller than this are dropped before they decay into slow subnormal numbers.
constexpr double kNegligible = 1e-30;

double Decayed(double weight, double factor) { return weight < kNegligible ? 0 : weight * factor; }

double Mean(std::span<const double> values) {
  return std::accumulate(values.begin(), values.end(), 0.0) / std::ssize(values);
}

// The profile starts as the plain mean of the seasons so far, so that the first has no undue
// weight.
double ProfileGain(const SmootherSettings& settings, Index row) {
  const Index seasons = (row / settings.period) + 1;
  return std::max(settings.profile_gain, 1.0 / seasons);
}

std::vector<double> ProfileWeights(const SmootherSettings& settings, Index rows) {
  std::vector<double> weights(rows);
  std::vector<double> remaining(settings.period, 1);
  for (Index row = rows - 1; row >= 0; --row) {
    double& left = remaining[row % settings.period];
    weights[row] = left * ProfileGain(settings, row);
    left = Decayed(left, 1 - ProfileGain(settings, row));
  }
  return weights;
}

// Runs the recurrence backwards. A row reaches the offset through its own residual, and through the
// profile that later residuals are measured from. The first season has no residuals.
std::vector<double> OffsetWeights(const SmootherSettings& settings, Index rows) {
  std::vector<double> weights(rows);
  std::vector<double> through_profile(settings.period);
  double direct = settings.offset_gain * settings.damping;
  for (Index row = rows - 1; row >= 0; --row) {
    double& later = through_profile[row % settings.period];
    weights[row] = (row >= settings.period ? direct : 0) + (ProfileGain(settings, row) * later);
    later -= weights[row];
    if (std::abs(later) < kNegligible) later = 0;
    direct = Decayed(direct, settings.damping * (1 - settings.offset_gain));
  }
  return weights;
}

// The slope runs from the mean of the window's first season to that of its last.
std::vector<double> SlopeWeights(Index period, Index rows) {
  std::vector<double> weights(rows);
  if (rows == period) return weights;
  const double weight = 1.0 / (period * (rows - period));
  for (Index row = 0; row < period; ++row) {
    weights[row] -= weight;
    weights[rows - 1 - row] += weight;
  }
  return weights;
}

// In the future each residual equals the offset, so the profile keeps absorbing a share of it.
std::vector<double> Carry(const SmootherSettings& settings, Index rows, Index horizon) {
  std::vector<double> carry(horizon);
  std::vector<double> absorbed(settings.period);
  double offset = 1;
  for (Index step = 0; step < horizon; ++step) {
    carry[step] = absorbed[step % settings.period] + offset;
    absorbed[step % settings.period] += ProfileGain(settings, rows + step) * offset;
    offset = Decayed(offset, settings.damping);
  }
  return carry;
}

}  // namespace

Smoother::Smoother(const SmootherSettings& settings, Index rows, Index horizon)
    : period_(settings.period),
      profile_weights_(ProfileWeights(settings, rows)),
      offset_weights_(OffsetWeights(settings, rows)),
      slope_weights_(SlopeWeights(period_, rows)),
      carry_(Carry(settings, rows, horizon)),
      lag_(horizon),
      age_(horizon) {
  std::vector<double> line(rows);
  for (Index row = 0; row < rows; ++row) line[row] = row;
  line_swing_ = Profile(line);
  const double offset = DotProduct(offset_weights_, line);
  for (Index step = 0; step < horizon; ++step) {
    const double rows_behind = rows + step - line_swing_[step % period_];
    lag_[step] = rows_behind - (carry_[step] * offset);
    age_[step] = rows_behind / period_;
  }
  const double level = Mean(line_swing_);
  for (double& value : line_swing_) value -= level;
}

std::vector<double> Smoother::Profile(std::span<const double> window) const {
  if (period_ == 1) return {DotProduct(profile_weights_, window)};
  std::vector<double> profile(period_);
  for (Index first = std::ssize(window) - period_; first > -period_; first -= period_) {
    for (Index phase = std::max<Index>(-first, 0); phase < period_; ++phase) {
      profile[phase] += profile_weights_[first + phase] * window[first + phase];
    }
  }
  return profile;
}

void Smoother::Forecast(std::span<const double> window, Terms& terms) const {
  const std::vector<double> profile = Profile(window);
  const double level = Mean(profile);
  const double offset = DotProduct(offset_weights_, window);
  const double slope = DotProduct(slope_weights_, window);
  const Index horizon = std::ssize(carry_);
  terms.plain.resize(horizon);
  terms.sloped.resize(horizon);
  terms.widened.resize(horizon);
  for (Index step = 0, phase = 0; step < horizon; ++step) {
    terms.plain[step] = profile[phase] + (carry_[step] * offset);
    terms.sloped[step] = lag_[step] * slope;
    terms.widened[step] = age_[step] * (profile[phase] - level - (line_swing_[phase] * slope));
    if (++phase == period_) phase = 0;
  }
}

void Smoother::AddTo(DenseMatrix& kernel, double weight, const Extrapolation& extrapolation) const {
  const Index rows = std::ssize(profile_weights_);
  const Index horizon = std::ssize(carry_);
  std::vector<double> widening(horizon);
  std::vector<double> per_slope(horizon);
  for (Index step = 0; step < horizon; ++step) {
    widening[step] = extrapolation.growth * age_[step];
    per_slope[step] =
        (extrapolation.drift * lag_[step]) - (widening[step] * line_swing_[step % period_]);
  }
  for (Index row = 0; row < rows; ++row) {
    const std::span<double> weights = kernel[kernel.rows() - rows + row];
    const double profile = weight * profile_weights_[row];
    const double level = profile / period_;
    const double offset = weight * offset_weights_[row];
    const double slope = weight * slope_weights_[row];
    for (Index step = 0; step < horizon; ++step) {
      weights[step] +=
          (carry_[step] * offset) + (per_slope[step] * slope) - (widening[step] * level);
    }
    for (Index step = period_ - 1 - ((rows - 1 - row) % period_); step < horizon; step += period_) {
      weights[step] += (1 + widening[step]) * profile;
    }
  }
}

}  // namespace trawl
