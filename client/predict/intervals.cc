#include "client/predict/intervals.h"

#include <algorithm>
#include <cmath>
#include <numbers>

#include "client/predict/backtest.h"
#include "common/base/error.h"
#include "common/base/random.h"

namespace trawl::client {
namespace {

// More targets would make `predict` slower, and its intervals no truer.
constexpr Index kMostTargets = 400'000;
// The errors at each step weigh as much as a smooth curve once there are this many windows.
constexpr double kWindowsToTrust = 20;
// This many independent windows show an 80% interval's coverage to within a few points.
constexpr Index kEnoughWindows = 200;
// A series that is mostly zeros shows its range over the longer of these two stretches.
constexpr Index kSeasonsToRecall = 30;
constexpr Index kRowsToRecall = 365;

// The z for which a standard normal value lies between -z and z with that probability.
double NormalHalfWidth(double level) {
  double low = 0;
  double high = 10;
  for (int halving = 0; halving < 50; ++halving) {
    const double middle = (low + high) / 2;
    (std::erf(middle / std::numbers::sqrt2) < level ? low : high) = middle;
  }
  return low;
}

// The sizes ascend, and hold about `independent` separate draws. Past the level that so many can
// show, the quantile goes on as a normal distribution's would. It is widened as Student's t is, for
// the doubt about the spread itself.
double Quantile(std::span<const double> sizes, double level, double independent) {
  const double shown = std::min(level, std::max(1 - (2 / (independent + 2)), 0.8));
  const auto rank = static_cast<std::size_t>(shown * static_cast<double>(sizes.size()));
  const double z = NormalHalfWidth(level);
  return sizes[std::min(rank, sizes.size() - 1)] *
         (shown < level ? z / NormalHalfWidth(shown) : 1) *
         (1 + (((z * z) + 1) / (4 * independent)));
}

// The curve a · step^b, with b from 0 to 1, that is nearest to the mean error at each step.
std::vector<double> PowerLaw(std::span<const double> means) {
  constexpr int kExponents = 20;
  std::vector<double> best;
  double least = HUGE_VAL;
  for (int i = 0; i <= kExponents; ++i) {
    std::vector<double> curve(means.size());
    double factor = 0;
    for (std::size_t step = 0; step < curve.size(); ++step) {
      curve[step] = std::pow(static_cast<double>(step + 1), static_cast<double>(i) / kExponents);
      factor += means[step] / curve[step] / static_cast<double>(curve.size());
    }
    // The negative log-likelihood of exponentially distributed sizes, less a constant.
    double misfit = 0;
    for (double& value : curve) misfit += std::log(value *= factor);
    if (misfit >= least) continue;
    least = misfit;
    best = curve;
  }
  return best;
}

// Widens a band to hold that share of the adjusted values at the same point of earlier seasons.
void HoldEarlierSeasons(std::span<const double> targets, Index season, double level,
                        const Forecasts& next, Index series, Band& band) {
  for (Index step = 0; step < std::ssize(band.low); ++step) {
    std::vector<double> earlier;
    for (Index row = std::ssize(targets) - season + (step % season); row >= 0; row -= season) {
      if (!std::isnan(targets[row])) earlier.push_back(targets[row]);
    }
    if (earlier.empty()) continue;
    std::ranges::sort(earlier);
    const auto tail = static_cast<Index>((1 - level) / 2 * static_cast<double>(earlier.size()));
    const Effect effect = next.effect(series, step);
    band.low[step] = std::min(band.low[step], effect.AppliedTo(earlier[tail]));
    band.high[step] = std::max(band.high[step], effect.AppliedTo(earlier.rbegin()[tail]));
  }
}

struct Sample {
  std::vector<Index> origins;
  double independent = 0;  // How many of their windows do not overlap.
};

// The test rows are the newest, and did not help to choose the model. So the validation rows are
// used only if those are few.
Sample SampleHeldOut(const TrainedModel& model) {
  const Index horizon = model.dataset.horizon;
  const std::vector<Group> groups = model.dataset.Groups();
  Index test_windows = 0;
  for (std::size_t s = 0; s < groups.size(); ++s)
    test_windows += model.profile.series[s].modelled ? groups[s].split.test / horizon : 0;
  const bool test_suffices = test_windows >= kEnoughWindows;
  Sample sample;
  for (std::size_t s = 0; s < groups.size(); ++s) {
    const Split& split = groups[s].split;
    const Index rows = split.test + (test_suffices ? 0 : split.validation);
    const Group held_out{.rows = groups[s].rows,
                         .split = {.train = split.total() - rows, .test = rows}};
    auto [origin, end] = held_out.Origins(Part::kTest, 1, horizon);
    if (!model.profile.series[s].modelled || origin == end) continue;
    sample.independent += static_cast<double>(held_out.split.test) / static_cast<double>(horizon);
    for (; origin < end; ++origin) sample.origins.push_back(origin);
  }
  const Index all = std::ssize(sample.origins);
  const Index wanted = DivideUp(kMostTargets, horizon);
  // At random, since a stride could fall in step with the season.
  std::erase_if(sample.origins,
                [&](Index origin) { return Random(0).Below(all, origin) >= wanted; });
  return sample;
}

}  // namespace

Intervals::Intervals(const TrainedModel& held_out, const Dataset& rows)
    : next_(ForecastNext(held_out, rows)), season_(held_out.profile.season) {
  const Sample sample = SampleHeldOut(held_out);
  const Backtest backtest(held_out, sample.origins, held_out.sweep);
  const Forecasts& forecasts = backtest.forecasts();
  const Index horizon = forecasts.horizon();
  std::vector<std::vector<double>> by_step(horizon);
  for (Index window = 0; window < std::ssize(sample.origins); ++window) {
    const std::vector<double> uncertainty = Uncertainty(forecasts, window);
    for (Index step = 0; step < horizon; ++step) {
      const std::optional<double> actual = backtest.actual(window, step);
      if (!actual || uncertainty[step] == 0) continue;
      by_step[step].push_back(std::abs(*actual - forecasts.value(window, step)) /
                              uncertainty[step]);
    }
  }
  if (std::ranges::all_of(by_step, [](const auto& sizes) { return sizes.empty(); }))
    throw BadInput("no held-out row is left to calibrate intervals on; leave out --level");

  // An upper quartile, since a mean would follow the few largest errors.
  std::vector<double> typical;
  for (std::vector<double>& sizes : by_step) {
    std::ranges::sort(sizes);
    const double before = typical.empty() ? 0 : typical.back();
    typical.push_back(std::max(sizes.empty() ? before : sizes[sizes.size() * 3 / 4], 1e-12));
  }
  independent_windows_ = sample.independent;
  const double trust = sample.independent / (sample.independent + kWindowsToTrust);
  growth_ = PowerLaw(typical);
  for (Index step = 0; step < horizon; ++step) {
    growth_[step] += (typical[step] - growth_[step]) * trust;
    for (const double size : by_step[step]) sizes_.push_back(size / growth_[step]);
  }
  std::ranges::sort(sizes_);
}

// The networks' own spread, if they have one, and how much the series has been changing of late.
std::vector<double> Intervals::Uncertainty(const Forecasts& forecasts, Index window) const {
  // A normal distribution's spread over its mean absolute value, so that the two weigh alike.
  constexpr double kSpreadOfChange = 1.6;
  constexpr Index kFewestRecentChanges = 24;
  constexpr double kLeastShareOfDeviation = 0.001;
  const Index series = forecasts.SeriesOf(window);
  const Index origin = forecasts.origins()[window];
  const Index recent = season_ + std::max({2 * season_, forecasts.horizon(), kFewestRecentChanges});
  const RowRange history{std::max(origin - recent, forecasts.groups()[series].rows.begin), origin};
  const double change =
      std::max(NaiveError(forecasts.adjusted_rows().Targets(history), season_),
               kLeastShareOfDeviation * forecasts.treatment(series).scales[0].deviation);
  std::vector<double> uncertainty(forecasts.horizon());
  for (Index step = 0; step < forecasts.horizon(); ++step) {
    uncertainty[step] = forecasts.spread(window, step) +
                        (kSpreadOfChange * change * forecasts.effect(window, step).factor);
  }
  return uncertainty;
}

Band Intervals::Around(std::span<const double> forecast, Index series, double level) const {
  const std::vector<double> widths = HalfWidths(series, level);
  Band band;
  for (std::size_t step = 0; step < forecast.size(); ++step) {
    band.low.push_back(forecast[step] - widths[step]);
    band.high.push_back(forecast[step] + widths[step]);
  }
  // The errors of a series that is mostly zeros are lopsided, and a quiet spell says little of
  // them.
  const auto [begin, end] = next_.groups()[series].rows;
  const Index seasons = std::max(kSeasonsToRecall, kRowsToRecall / season_);
  const std::vector<double> targets =
      next_.adjusted_rows().Targets({std::max(begin, end - (seasons * season_)), end});
  if (2 * std::ranges::count(targets, 0.0) >= std::ssize(targets))
    HoldEarlierSeasons(targets, season_, level, next_, series, band);
  return band;
}

std::vector<double> Intervals::HalfWidths(Index series, double level) const {
  if (const Pattern pattern = next_.treatment(series).pattern; pattern != Pattern::kRegular) {
    // No network forecast it, so its own rows' distances from the flat forecast must do.
    std::vector<double> distances = next_.adjusted_rows().Targets(next_.groups()[series].rows);
    const double flat = std::max(FlatForecast(distances, pattern), next_.floor(series));
    std::erase_if(distances, [](double target) { return std::isnan(target); });
    for (double& distance : distances)
      distance = std::abs(distances.size() > 1 ? distance - flat : flat);
    std::ranges::sort(distances);
    const double width = Quantile(distances, level, static_cast<double>(distances.size()));
    std::vector<double> widths(next_.horizon());
    for (Index step = 0; step < next_.horizon(); ++step)
      widths[step] = width * next_.effect(series, step).factor;
    return widths;
  }
  // A window's errors at its several steps are worth a few independent ones.
  const double independent = independent_windows_ * std::sqrt(static_cast<double>(growth_.size()));
  const double size = Quantile(sizes_, level, independent);
  std::vector<double> widths = Uncertainty(next_, series);
  for (Index step = 0; step < next_.horizon(); ++step) widths[step] *= size * growth_[step];
  return widths;
}

}  // namespace trawl::client
