#include "worker/training/linear_fit.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <initializer_list>
#include <limits>

#include "common/base/elementary.h"
#include "worker/training/smoother.h"
#include "worker/training/window_sample.h"

namespace trawl {
namespace {

// The smoothers read at most this many rows, or kLeastSeasons seasons if that is more.
constexpr Index kMostSmoothedRows = 512;
constexpr Index kLeastSeasons = 4;
// Bounds the rows of inputs and of forecasts that each smoother is scored on.
constexpr Index kScoredRows = 300'000;
constexpr Index kLeastWindows = 8;
constexpr Index kMostScoredWindows = 2000;
// Smoothers with less than this share of the best one's weight are left out of the average.
constexpr double kLeastWeight = 1e-3;

constexpr std::array<Extrapolation, 6> kExtrapolations{
    {{0, 0}, {0.5, 0}, {1, 0}, {0, 0.04}, {0.5, 0.04}, {1, 0.04}}};

// A smoother's errors on the first few steps show best how the series moves, since they are nearly
// independent from one window to the next. Its errors on the whole horizon are what matters in the
// end, but need more data to be trusted.
constexpr Index kNearSteps = 3;
struct SmootherErrors {
  double near = 0;
  double whole = 0;
};

struct Candidate {
  SmootherSettings settings;
  // The log of its weight before any data is seen.
  double log_prior = 0;
  // The log of its weight with each of kExtrapolations.
  std::array<double, kExtrapolations.size()> log_weights{};
};

void AddCandidates(Index period, std::initializer_list<double> profile_gains, double log_prior,
                   std::vector<Candidate>& candidates) {
  for (const double profile_gain : profile_gains) {
    candidates.push_back({{.period = period, .profile_gain = profile_gain}, log_prior});
    for (const double offset_gain : {0.1, 0.25, 0.5, 1.0}) {
      for (const double damping : {0.8, 0.95, 1.0}) {
        candidates.push_back({{period, profile_gain, offset_gain, damping}, log_prior});
      }
    }
  }
}

std::vector<Candidate> ListCandidates(Index season, Index rows) {
  std::vector<Candidate> candidates;
  const bool seasonal = season > 1 && season <= rows;
  const double unseasonal_prior = seasonal ? -2 : 0;
  // The last value is listed a second time, with about the prior weight of all its rivals together.
  candidates.push_back({SmootherSettings{}, 4});
  AddCandidates(1, {0, 0.1, 0.3, 0.6, 1}, unseasonal_prior, candidates);
  if (seasonal) AddCandidates(season, {0.1, 0.3, 0.5, 0.75, 1}, 0, candidates);
  // A season that is a day often comes with a week.
  if (seasonal && 7 * season < rows) AddCandidates(7 * season, {0.3, 1}, -2, candidates);
  return candidates;
}

// Returns the errors with each of kExtrapolations. A window's error is the root of its sum of
// squares, so that a few wild windows cannot decide the total.
auto Score(const Smoother& smoother, std::span<const SampledWindow> sample) {
  std::array<SmootherErrors, kExtrapolations.size()> errors{};
  Smoother::Terms terms;
  for (const SampledWindow& window : sample) {
    smoother.Forecast(window.inputs, terms);
    std::array<double, kExtrapolations.size()> squares{};
    std::array<double, kExtrapolations.size()> near_squares{};
    for (Index step = 0; step < std::ssize(window.targets); ++step) {
      if (std::isnan(window.targets[step])) continue;
      const double residual = window.targets[step] - terms.plain[step];
#pragma GCC unroll 6
      for (Index i = 0; i < std::ssize(kExtrapolations); ++i) {
        const auto [drift, growth] = kExtrapolations[i];
        const double error =
            residual - (drift * terms.sloped[step]) - (growth * terms.widened[step]);
        squares[i] += error * error;
      }
      if (step < kNearSteps) near_squares = squares;
    }
    for (Index i = 0; i < std::ssize(errors); ++i) {
      errors[i].near += std::sqrt(near_squares[i]);
      errors[i].whole += std::sqrt(squares[i]);
    }
  }
  return errors;
}

// Sets each candidate's log weights, as in a Bayesian average whose likelihood is a power of the
// error. The powers grow with the number of windows that do not overlap. They are capped because no
// smoother is the true model, so that an average of good ones beats the best.
void Weigh(const LinearProblem& problem, std::span<const SampledWindow> sample,
           std::span<Candidate> candidates) {
  constexpr double kMostNearPower = 20;
  constexpr double kMostWholePower = 20;
  const double origins = CountOrigins(problem);
  const double near_power = std::min(origins / 2, kMostNearPower);
  const double whole_power = std::min(origins / (2 * problem.horizon), kMostWholePower);
  // This keeps the log of a perfect fit finite.
  constexpr double kLeastError = 1e-9;
  for (Candidate& candidate : candidates) {
    const Smoother smoother(candidate.settings, std::ssize(sample[0].inputs), problem.horizon);
    const auto errors = Score(smoother, sample);
    for (Index i = 0; i < std::ssize(errors); ++i) {
      // Without a season a series is often a random walk, whose past slope says nothing.
      const double doubt = candidate.settings.period == 1 ? kExtrapolations[i].drift : 0;
      candidate.log_weights[i] = candidate.log_prior - doubt -
                                 (near_power * Log(errors[i].near + kLeastError)) -
                                 (whole_power * Log(errors[i].whole + kLeastError));
    }
  }
}

DenseMatrix Average(std::span<const Candidate> candidates, Index rows, Index horizon) {
  double best = -std::numeric_limits<double>::infinity();
  for (const Candidate& candidate : candidates) {
    best = std::max(best, std::ranges::max(candidate.log_weights));
  }
  DenseMatrix kernel(rows, horizon);
  double total = 0;
  for (const Candidate& candidate : candidates) {
    // A forecast is linear in its extrapolation, so one smoother with the mean stands for them all.
    double weight = 0;
    Extrapolation sum;
    for (Index i = 0; i < std::ssize(kExtrapolations); ++i) {
      const double share = Exp(std::max(candidate.log_weights[i] - best, -100.0));
      weight += share;
      sum.drift += share * kExtrapolations[i].drift;
      sum.growth += share * kExtrapolations[i].growth;
    }
    if (weight < kLeastWeight) continue;
    Smoother(candidate.settings, rows, horizon)
        .AddTo(kernel, weight, {sum.drift / weight, sum.growth / weight});
    total += weight;
  }
  for (Index row = 0; row < rows; ++row) {
    for (double& value : kernel[row]) value /= total;
  }
  return kernel;
}

}  // namespace

DenseMatrix AverageSmoothers(const LinearProblem& problem) {
  const Index season = problem.season <= problem.window ? problem.season : 1;
  const Index rows = std::min(problem.window, std::max(kMostSmoothedRows, kLeastSeasons * season));
  const Index most =
      std::clamp(kScoredRows / (rows + (4 * problem.horizon)), kLeastWindows, kMostScoredWindows);
  const std::vector<SampledWindow> sample = SampleWindows(problem, rows, most);
  if (sample.empty()) {
    DenseMatrix kernel(rows, problem.horizon);
    Smoother({.period = season}, rows, problem.horizon).AddTo(kernel, 1, {});
    return kernel;
  }
  std::vector<Candidate> candidates = ListCandidates(season, rows);
  Weigh(problem, sample, candidates);
  return Average(candidates, rows, problem.horizon);
}

}  // namespace trawl
