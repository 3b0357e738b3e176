#include "coordinator/search/bayes.h"

#include <algorithm>
#include <ranges>

#include "common/spec/start_points.h"
#include "coordinator/search/expected_improvement.h"
#include "coordinator/search/parzen.h"

namespace trawl::coordinator {
namespace {

// Points are drawn at random until there are this many results.
constexpr Index kBlindResults = 10;

// The Gaussian process takes milliseconds of the coordinator's one thread, so it is used only
// within these limits. The limit on running points bounds the time of a call that fills many slots.
constexpr Index kMostModelled = 150;
constexpr Index kMostRunning = 16;
constexpr Index kMostDimensions = 32;

// For the Parzen estimator, the best tenth of the results are good, up to this many.
constexpr Index kMostGood = 25;
constexpr Index kMostOthers = 256;

}  // namespace

Bayes::Bayes(const v1::Spec& spec)
    : space_(spec),
      encoding_(space_.parameters()),
      random_(Random(static_cast<std::uint64_t>(spec.seed())).Fork("search")) {}

void Bayes::Begin(Index key, const v1::Point& point) {
  observations_[key] = {.place = encoding_.Locate(point.values())};
  begun_.insert(Fingerprint(point));
}

void Bayes::Tell(Index key, const Merit& merit) {
  if (!observations_.contains(key)) return;
  std::optional<Merit>& known = observations_.at(key).merit;
  if (known && *known <= merit) return;
  if (known) ranking_.erase({*known, key});
  known = merit;
  ranking_.emplace(merit, key);
}

bool Bayes::IsNew(const v1::Point& point) const { return !begun_.contains(Fingerprint(point)); }

v1::Point Bayes::Ask(Index number) {
  for (const Place& place : Candidates(random_.Fork("candidates").Fork(number))) {
    if (v1::Point point = encoding_.PointAt(place); IsNew(point)) return point;
  }
  v1::Point point = space_.DrawAvoiding(begun_, random_, number);
  const Index size = space_.size().value_or(0);
  while (!IsNew(point) && scanned_ < size) point = space_.At(scanned_++);
  return point;
}

std::vector<Place> Bayes::Candidates(const Random& random) const {
  const Index begun = std::ssize(observations_);
  const Index dimensions = std::ssize(encoding_.dimensions());
  if (std::ssize(ranking_) < kBlindResults || dimensions == 0) return {};
  if (begun >= kMostModelled || begun - std::ssize(ranking_) >= kMostRunning ||
      dimensions > kMostDimensions) {
    return ParzenCandidates(random);
  }
  const auto all = std::views::values(observations_);
  return ByExpectedImprovement(encoding_, std::vector(all.begin(), all.end()), random);
}

// Points that are still running count among the others, which keeps parallel workers apart.
std::vector<Place> Bayes::ParzenCandidates(const Random& random) const {
  const Index count = std::min(DivideUp(std::ssize(ranking_), 10), kMostGood);
  std::set<Index> good_keys;
  std::vector<Parzen::Bump> good;
  for (const auto& [merit, key] : ranking_ | std::views::take(count)) {
    if (merit.tier == Merit::Tier::kFailed) break;
    // The better, the heavier.
    const auto weight = static_cast<double>(count - std::ssize(good));
    good.push_back({.centre = &observations_.at(key).place, .weight = weight});
    good_keys.insert(key);
  }
  std::vector<Parzen::Bump> others;
  for (const auto& [key, other] :
       observations_ | std::views::reverse | std::views::take(kMostOthers)) {
    if (!good_keys.contains(key)) others.push_back({.centre = &other.place});
  }
  // Bumps narrow as results come in.
  const double width = std::max(0.02, 0.6 / std::pow(ranking_.size(), 0.55));
  return ByDensityRatio(encoding_, {encoding_.dimensions(), std::move(good), width},
                        {encoding_.dimensions(), std::move(others), width}, random);
}

}  // namespace trawl::coordinator
