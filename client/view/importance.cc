#include "client/view/importance.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <optional>
#include <ranges>
#include <set>
#include <span>
#include <utility>

#include "client/view/words.h"
#include "common/base/error.h"
#include "common/base/random.h"
#include "common/base/text.h"
#include "common/spec/conditions.h"
#include "common/spec/search.h"
#include "common/surrogate/gaussian_process.h"

namespace trawl::client {
namespace {

constexpr Index kFewestTrials = 8;
// Of the trials that are sampled, those that lie furthest apart are modelled, and the first of
// those choose the kernel.
constexpr std::size_t kMostSampled = 8192;
constexpr std::size_t kMostModelled = 500;
constexpr std::size_t kMostFitted = 200;

struct Results {
  std::vector<Place> places;
  std::vector<double> scores;
};

// The score is lower for a better value, and infinite if the metric is missing.
double ScoreOf(const v1::Metric& metric,
               const google::protobuf::Map<std::string, double>& metrics) {
  const std::optional<double> value = FindMetric(metrics, metric.name());
  if (!value) return HUGE_VAL;
  return metric.maximize() ? -*value : *value;
}

// A built-in model's `epochs` is a parameter like any other here, and every listed value counts.
Encoding EncodingOf(v1::Spec spec) {
  for (v1::Parameter& parameter : *spec.mutable_parameters()) parameter.clear_probabilities();
  return Encoding(InDependencyOrder(spec));
}

double SquaredDistance(std::span<const Dimension> dimensions, const Place& a, const Place& b) {
  constexpr double kBetweenCells = 0.25;
  double sum = 0;
  for (std::size_t d = 0; d < a.size(); ++d) {
    const double gap = a[d] - b[d];
    if (IsAbsent(gap) || gap == 0) continue;
    sum += dimensions[d].ordered ? gap * gap : kBetweenCells;
  }
  return sum;
}

// Takes, time after time, the result that is furthest from those taken. So the few points that a
// search spent on poor regions are not crowded out by the many around its best.
Results SpreadOut(std::span<const Dimension> dimensions, const Results& all) {
  Results taken;
  std::vector<double> distances(all.places.size(), HUGE_VAL);
  while (taken.places.size() < std::min(all.places.size(), kMostModelled)) {
    const Index next = std::ranges::max_element(distances) - distances.begin();
    taken.places.push_back(all.places[next]);
    taken.scores.push_back(all.scores[next]);
    distances[next] = -1;
    for (std::size_t i = 0; i < distances.size(); ++i) {
      distances[i] =
          std::min(distances[i], SquaredDistance(dimensions, all.places[i], all.places[next]));
    }
  }
  return taken;
}

// Returns ever narrower bounds for the scores: those of all that are finite, and then those of the
// scores that are not far beyond the best three quarters, and the best half.
std::vector<std::pair<double, double>> BoundsFor(std::vector<double> scores) {
  std::erase(scores, HUGE_VAL);
  if (scores.empty()) return {};
  std::ranges::sort(scores);
  std::vector<std::pair<double, double>> bounds{{scores.front(), scores.back()}};
  const double low = scores[(scores.size() + 6) / 10];
  for (const std::size_t quarters : {3, 2}) {
    const double high = std::max(low, scores[(scores.size() - 1) * quarters / 4]);
    bounds.emplace_back(*std::ranges::lower_bound(scores, low - (10 * (high - low))),
                        *std::prev(std::ranges::upper_bound(scores, high + (3 * (high - low)))));
  }
  bounds.erase(std::ranges::unique(bounds).begin(), bounds.end());
  return bounds;
}

struct Model {
  GaussianProcess process;
  double explained = 0;
};

// A few wild scores would be all of the variance. They are pulled in to the others, unless the
// parameters account for them. Returns nothing if the scores do not differ.
std::optional<Model> FitModel(std::span<const Dimension> dimensions, const Results& results) {
  constexpr double kWellExplained = 0.8;
  constexpr double kClearGain = 0.1;
  const std::size_t fitted = std::min(results.places.size(), kMostFitted);
  std::optional<Model> best;
  for (const auto& [low, high] : BoundsFor(results.scores)) {
    std::vector<double> values = results.scores;
    for (double& value : values) value = std::clamp(value, low, high);
    if (!Standardise(values)) break;
    const Kernel kernel = FitKernel(dimensions, std::span(results.places).first(fitted),
                                    std::span(values).first(fitted));
    GaussianProcess process(dimensions, kernel, results.places, values);
    const double explained = std::max(1 - process.LeaveOneOutError(), 0.0);
    if (!best || explained > best->explained + kClearGain)
      best = {.process = std::move(process), .explained = explained};
    if (best->explained >= kWellExplained) break;
  }
  return best;
}

// A kernel that is fitted to noise predicts some of it, and the more so with more lengths to fit.
// So the gain in log-likelihood over predicting the mean must pass a bar that rises with them.
bool BeatsChance(double explained, Index results, Index dimensions) {
  const double gain = -static_cast<double>(results) / 2 * std::log1p(-std::min(explained, 0.9999));
  return gain > 4 + (0.75 * static_cast<double>(dimensions));
}

// The part of a dimension that the trials cover, since nothing is known of the rest.
class Coverage {
 public:
  Coverage(const Dimension& dimension, const std::set<double>& tried)
      : tried_(tried.begin(), tried.end()),
        continuous_(dimension.ordered && (dimension.cells == 0 || dimension.cells > kFewCells)) {}

  double At(double share) const {
    if (tried_.empty()) return 0.5;
    return continuous_
               ? std::lerp(tried_.front(), tried_.back(), share)
               : tried_[static_cast<std::size_t>(share * static_cast<double>(tried_.size()))];
  }

 private:
  static constexpr Index kFewCells = 20;

  std::vector<double> tried_;
  bool continuous_;
};

std::vector<Coverage> CoverageOf(std::span<const Dimension> dimensions,
                                 std::span<const Place> places) {
  std::vector<Coverage> coverage;
  for (std::size_t d = 0; d < dimensions.size(); ++d) {
    std::set<double> tried;
    for (const Place& place : places) {
      if (!IsAbsent(place[d])) tried.insert(place[d]);
    }
    coverage.emplace_back(dimensions[d], tried);
  }
  return coverage;
}

// Walks from one random place to another, a dimension at a time in a random order. The product of
// a step's change and the whole walk's has twice that dimension's Shapley effect as its mean.
std::vector<double> ShapleyEffects(const Encoding& encoding, const GaussianProcess& process,
                                   std::span<const Coverage> coverage) {
  constexpr Index kSteps = 24'000;
  const Index count = std::ssize(coverage);
  std::vector<double> effects(count);
  std::vector<double> changes(count);
  std::vector<Index> order(count);
  std::iota(order.begin(), order.end(), 0);
  for (Index walk = 0; walk < DivideUp(kSteps, count + 1); ++walk) {
    const Random random = Random(0).Fork(walk);
    Place place(count);
    for (Index d = 0; d < count; ++d) {
      place[d] = coverage[d].At(random.Uniform(d));
      std::swap(order[d], order[random.Below(d + 1, count + d)]);
    }
    const double start = process.MeanAt(encoding.Settle(place));
    double now = start;
    for (const Index d : order) {
      place[d] = coverage[d].At(random.Uniform((2 * count) + d));
      const double before = std::exchange(now, process.MeanAt(encoding.Settle(place)));
      changes[d] = now - before;
    }
    for (Index d = 0; d < count; ++d) effects[d] += changes[d] * (now - start);
  }
  for (double& effect : effects) effect = std::max(effect, 0.0);
  return effects;
}

}  // namespace

ImportanceEstimator::ImportanceEstimator(const v1::Spec& spec)
    : metric_(spec.metric()),
      is_program_(IsProgram(spec)),
      rungs_(Rungs(spec)),
      encoding_(EncodingOf(spec)) {}

// A trial that diverged or was pruned has no score. Leaving it out would hide the very parameter
// that put it there.
void ImportanceEstimator::Add(const v1::Trial& trial) {
  Result result{.score = ScoreOf(metric_, trial.metrics()),
                .run = trial.run(),
                .pruned = trial.state() == v1::TRIAL_STATE_PRUNED};
  if (!is_program_ && trial.parameters().contains("epochs"))
    result.epochs = trial.parameters().at("epochs").integer();
  if (std::isfinite(result.score)) {
    scored_runs_.insert(trial.run());
  } else if (!result.pruned && trial.state() != v1::TRIAL_STATE_DIVERGED) {
    return;
  }
  ++trials_;
  // The trial's number alone is hashed, so that two sweeps with the same results agree.
  const std::string_view id = trial.id();
  const std::uint64_t hash = Random(0).Fork(id.substr(id.rfind('-') + 1)).Bits(0);
  if (sample_.size() == kMostSampled && hash > sample_.rbegin()->first) return;
  result.place = encoding_.Locate(trial.parameters());
  sample_.emplace(hash, std::move(result));
  rung_scores_.try_emplace(trial.run());
  if (sample_.size() > kMostSampled) sample_.erase(std::prev(sample_.end()));
}

void ImportanceEstimator::AddEpoch(const v1::Epoch& epoch) {
  const auto scores = rung_scores_.find(epoch.run());
  if (scores != rung_scores_.end() && std::ranges::binary_search(rungs_, epoch.epoch()))
    scores->second[epoch.epoch()] = ScoreOf(metric_, epoch.metrics());
}

std::map<std::pair<Index, Index>, double> ImportanceEstimator::TypicalChanges() const {
  std::map<std::pair<Index, Index>, std::vector<double>> seen;
  for (const Result& result : std::views::values(sample_)) {
    for (const auto& [rung, score] : rung_scores_.at(result.run)) {
      if (const double change = result.score - score; std::isfinite(change))
        seen[{rung, result.epochs}].push_back(change);
    }
  }
  std::map<std::pair<Index, Index>, double> medians;
  for (auto& [key, changes] : seen) {
    std::ranges::sort(changes);
    medians[key] = changes[changes.size() / 2];
  }
  return medians;
}

Importance ImportanceEstimator::Estimate() const {
  const auto none = [&](const auto&... reason) {
    return Importance{.summary = Concat("The parameters cannot be ranked: ", reason..., "."),
                      .trials = trials_};
  };
  const std::span<const Dimension> dimensions = encoding_.dimensions();
  const std::string metric = Printable(metric_.name());
  if (metric.empty()) return none("the spec names no metric");
  if (dimensions.empty()) return none("none of them varies");

  Results all;
  const std::map<std::pair<Index, Index>, double> changes = TypicalChanges();
  for (const Result& result : std::views::values(sample_)) {
    double score = result.score;
    if (result.pruned) {
      const std::map<Index, double>& passed = rung_scores_.at(result.run);
      const auto change =
          passed.empty() ? changes.end() : changes.find({passed.rbegin()->first, result.epochs});
      if (change != changes.end()) {
        score = passed.rbegin()->second + change->second;
      } else if (scored_runs_.contains(result.run)) {
        continue;  // The trials that its run completed before it was pruned say more about it.
      }
    }
    all.places.push_back(result.place);
    all.scores.push_back(score);
  }
  if (scored_runs_.empty()) return none("no trial has completed");
  const Results results = SpreadOut(dimensions, all);
  const Index count = std::ssize(results.places);
  if (count < kFewestTrials) {
    return none("that takes the results of at least ", kFewestTrials, " trials, and the sweep has ",
                count);
  }
  const std::optional<Model> model = FitModel(dimensions, results);
  if (!model) return none("the trials that completed do not differ in ", metric);

  const std::vector<double> effects =
      BeatsChance(model->explained, count, std::ssize(dimensions))
          ? ShapleyEffects(encoding_, model->process, CoverageOf(dimensions, results.places))
          : std::vector<double>();
  const double total = std::accumulate(effects.begin(), effects.end(), 0.0);
  if (total == 0) {
    return none("in ", FormatCount(trials_, "trial"), ", they predict ", metric,
                " no better than chance would; more trials may tell");
  }
  Importance importance{
      .summary = Concat("In ", FormatCount(trials_, "trial"), ", the parameters account for ",
                        std::lround(100 * model->explained), "% of the variation in ", metric,
                        ". Each one's importance is its share of that."),
      .trials = trials_,
      .explained = model->explained};
  for (std::size_t d = 0; d < effects.size(); ++d)
    importance.shares.push_back(
        {.parameter = encoding_.NameOf(d), .importance = effects[d] / total});
  std::ranges::stable_sort(importance.shares, std::greater(), &Importance::Share::importance);
  return importance;
}

}  // namespace trawl::client
