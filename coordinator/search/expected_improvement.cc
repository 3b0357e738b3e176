#include "coordinator/search/expected_improvement.h"

#include <algorithm>
#include <cmath>
#include <iterator>
#include <map>
#include <numbers>
#include <ranges>
#include <utility>

#include "common/surrogate/gaussian_process.h"

namespace trawl::coordinator {
namespace {

// Turns merits, which are in order from the best, into values that a Gaussian process can model.
// Scores are kept in proportion up to the median and squeezed beyond it, so that a few terrible
// ones do not flatten the rest. Pruned points come after them all, and failed points last.
std::vector<double> ValuesOf(std::span<const Merit> merits) {
  std::vector<double> values;
  for (const Merit& merit : merits) {
    // Halving keeps the difference of any two scores finite.
    if (merit.tier == Merit::Tier::kScored) values.push_back(merit.score / 2);
  }
  const std::size_t scored = values.size();
  if (scored > 0) {
    const double best = values.front();
    const auto beyond_ties = std::ranges::upper_bound(values, best);
    const double pivot =
        std::max(values[scored / 2], beyond_ties == values.end() ? best : *beyond_ties);
    for (double& value : values) {
      value = pivot > best ? std::min((value - best) / (pivot - best), 1e300) : 0;
      if (value > 1) value = 1 + std::log1p(std::log(value));
    }
  }
  const double worst = scored > 0 ? values.back() : -1;
  for (const Merit& merit : merits.subspan(scored)) {
    const auto ahead =
        static_cast<double>(std::ranges::lower_bound(merits, merit) - merits.begin());
    values.push_back(worst + (ahead / static_cast<double>(merits.size())));
  }
  return values;
}

// Returns the logarithm of the mean of max(z + N(0, 1), 0), which stays finite where the mean
// itself would round to zero.
double LogImprovement(double z) {
  const double log_density = (-z * z / 2) - (std::log(2 * std::numbers::pi) / 2);
  if (z < -20) return log_density - (2 * std::log(-z));
  return std::log(std::exp(log_density) + (z * std::erfc(-z / std::numbers::sqrt2) / 2));
}

// Seeks the places of the greatest expected improvement, by random changes that grow ever smaller.
// That needs no gradient, and so treats listed values and conditions as it does ranges.
class Climber {
 public:
  Climber(const Encoding& encoding, const GaussianProcess& process, double incumbent, Random random)
      : encoding_(encoding), process_(process), incumbent_(incumbent), random_(random) {}

  // Changes some of a place's coordinates by about `reach`, and draws those that are absent.
  Place Near(Place place, double reach) {
    const std::span<const Dimension> dimensions = encoding_.dimensions();
    const double share = Uniform();
    const Index sure = random_.Below(std::ssize(place), draws_++);
    for (Index d = 0; d < std::ssize(place); ++d) {
      const bool changes = d == sure || Uniform() < share * (dimensions[d].ordered ? 1 : reach);
      if (IsAbsent(place[d]) || (changes && !dimensions[d].ordered)) {
        place[d] = Uniform();
      } else if (changes) {
        const auto cells = static_cast<double>(dimensions[d].cells);
        place[d] += random_.Bell(draws_++) * std::max(2 * reach, cells > 0 ? 0.7 / cells : 0);
      }
    }
    return encoding_.Settle(std::move(place));
  }

  // Rates places, and returns the best of them with its rating.
  std::pair<double, Place> Rate(std::vector<Place> places) {
    const std::vector<GaussianProcess::Belief> beliefs = process_.BeliefsAt(places);
    std::pair<double, Place> best{-HUGE_VAL, places.front()};
    for (std::size_t i = 0; i < places.size(); ++i) {
      const auto [mean, deviation] = beliefs[i];
      const double rating = std::log(deviation) + LogImprovement((incumbent_ - mean) / deviation);
      if (rating > best.first) best = {rating, places[i]};
      rated_.try_emplace(rating, std::move(places[i]));
    }
    return best;
  }

  // Returns the best of `count` places near this one.
  std::pair<double, Place> Sample(const Place& centre, double reach, Index count) {
    std::vector<Place> places(count);
    for (Place& place : places) place = Near(centre, reach);
    return Rate(std::move(places));
  }

  void Climb(std::pair<double, Place>& top, double reach, Index count) {
    auto higher = Sample(top.second, reach, count);
    if (higher.first > top.first) top = std::move(higher);
  }

  std::vector<Place> BestFirst() && {
    std::vector<Place> places;
    std::ranges::move(std::views::values(rated_), std::back_inserter(places));
    return places;
  }

 private:
  double Uniform() { return random_.Uniform(draws_++); }

  const Encoding& encoding_;
  const GaussianProcess& process_;
  double incumbent_;
  Random random_;
  Index draws_ = 0;
  std::map<double, Place, std::greater<>> rated_;
};

// Climbs from the best of some random places and from near the best results. Half of the climbs
// are given up at each stage.
std::vector<Place> Search(Climber climber, std::span<const Place> best_results) {
  const Place anywhere(best_results.front().size(), kAbsent);
  std::vector<std::pair<double, Place>> tops;
  for (const Place& result : best_results) {
    tops.push_back(climber.Sample(anywhere, 1, 96));
    tops.push_back(climber.Sample(result, 0.1, 32));
  }
  for (double reach = 0.2; !tops.empty(); tops.resize(tops.size() / 2)) {
    for (Index round = 0; round < 3; ++round, reach *= 0.65) {
      for (auto& top : tops) climber.Climb(top, reach, 20);
    }
    std::ranges::stable_sort(tops, std::greater(), &std::pair<double, Place>::first);
  }
  return std::move(climber).BestFirst();
}

// Fitting takes the most time, so it uses only some of the results, spread evenly over their ranks.
Kernel FitToSome(std::span<const Dimension> dimensions, std::span<const Place> places,
                 std::span<const double> values) {
  constexpr std::size_t kMostFitted = 64;
  const std::size_t count = std::min(places.size(), kMostFitted);
  std::vector<Place> some_places;
  std::vector<double> some_values;
  for (std::size_t i = 0; i < count; ++i) {
    some_places.push_back(places[i * places.size() / count]);
    some_values.push_back(values[i * places.size() / count]);
  }
  return FitKernel(dimensions, some_places, some_values);
}

// True if some places failed, and where a place lies says little about whether it does, as when a
// program fails now and then. The places from `first_failed` on are those that failed.
bool FailByChance(std::span<const Dimension> dimensions, std::span<const Place> places,
                  std::size_t first_failed) {
  constexpr double kLeastUnexplained = 0.8;
  std::vector<double> failed(first_failed, 0);
  failed.resize(places.size(), 1);
  if (!Standardise(failed)) return false;
  const GaussianProcess process(dimensions, FitToSome(dimensions, places, failed), places, failed);
  return process.LeaveOneOutError() > kLeastUnexplained;
}

}  // namespace

std::vector<Place> ByExpectedImprovement(const Encoding& encoding,
                                         std::span<const Observation> observations,
                                         const Random& random) {
  constexpr std::size_t kClimbedResults = 4;
  std::multimap<Merit, const Place*> ranked;
  std::vector<Place> unscored;  // Those that are running, or that failed by chance.
  for (const auto& [place, merit] : observations) {
    if (merit) {
      ranked.emplace(*merit, &place);
    } else {
      unscored.push_back(place);
    }
  }
  std::vector<Merit> merits;
  std::vector<Place> places;
  for (const auto& [merit, place] : ranked) {
    merits.push_back(merit);
    places.push_back(*place);
  }
  // Taking a chance failure for the worst result would hide the good points around it.
  const Index first_failed = std::ranges::lower_bound(merits, Merit()) - merits.begin();
  if (FailByChance(encoding.dimensions(), places, first_failed)) {
    unscored.insert(unscored.end(), places.begin() + first_failed, places.end());
    places.resize(first_failed);
    merits.resize(first_failed);
  }
  std::vector<double> values = ValuesOf(merits);
  if (!Standardise(values)) return {};

  const Kernel kernel = FitToSome(encoding.dimensions(), places, values);
  GaussianProcess process(encoding.dimensions(), kernel, places, values);
  // The best score may owe something to luck, so what must be beaten is the best that is believed.
  double incumbent = HUGE_VAL;
  for (const Place& place : places) incumbent = std::min(incumbent, process.MeanAt(place));
  if (!unscored.empty()) {
    // These points are taken to bring no improvement, which keeps parallel workers apart.
    for (const Place& place : unscored)
      values.push_back(std::max(process.MeanAt(place), incumbent));
    places.insert(places.end(), unscored.begin(), unscored.end());
    process = GaussianProcess(encoding.dimensions(), kernel, places, values);
  }
  return Search(Climber(encoding, process, incumbent, random),
                std::span(places).first(std::min(places.size(), kClimbedResults)));
}

}  // namespace trawl::coordinator
