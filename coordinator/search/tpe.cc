#include "coordinator/search/tpe.h"

#include <algorithm>
#include <cmath>
#include <ranges>

#include "common/spec/domain.h"
#include "common/spec/values.h"
#include "common/surrogate/distributions.h"

namespace trawl::coordinator {
namespace {

// Points are drawn at random until there are this many results.
constexpr Index kBlindResults = 10;
constexpr Index kCandidates = 24;
// The best tenth of the results are good, up to this many.
constexpr Index kMostGood = 25;
constexpr Index kMostOthers = 256;

// Bumps narrow as results come in.
double BumpWidth(Index results) { return std::max(0.02, 0.6 / std::pow(results, 0.55)); }

}  // namespace

Tpe::Tpe(const v1::Spec& spec)
    : space_(spec), random_(Random(static_cast<std::uint64_t>(spec.seed())).Fork("search")) {
  for (const v1::Parameter& parameter : space_.parameters()) {
    if (DomainSize(parameter) == 1) continue;
    Axis& axis = axes_.emplace_back(Axis{.parameter = parameter});
    Dimension& dimension =
        dimensions_.emplace_back(Dimension{.cells = DomainSize(parameter).value_or(0)});
    if (parameter.has_range()) continue;
    // Probabilities steer the first draws, and results the rest.
    axis.parameter.clear_probabilities();
    auto& values = *axis.parameter.mutable_choices()->mutable_values();
    dimension.ordered = values.size() > 2 && std::ranges::all_of(values, [](const auto& v) {
                          return NumberIn(v).has_value();
                        });
    if (dimension.ordered) std::ranges::sort(values, {}, NumberIn);
    for (const v1::Value& value : values)
      axis.cells.emplace(value.SerializeAsString(), axis.cells.size());
  }
}

// A point from before the sweep was extended may lack a value, or have one that is gone.
Place Tpe::Locate(const v1::Point& point) const {
  Place place;
  for (const Axis& axis : axes_) {
    const auto value = point.values().find(axis.parameter.name());
    if (value == point.values().end()) {
      place.push_back(0.5);
    } else if (axis.parameter.has_range()) {
      place.push_back(PlaceOf(axis.parameter.range(), NumberIn(value->second).value_or(0)));
    } else {
      const auto cell = axis.cells.find(value->second.SerializeAsString());
      place.push_back(cell == axis.cells.end() ? 0.5
                                               : (static_cast<double>(cell->second) + 0.5) /
                                                     static_cast<double>(axis.cells.size()));
    }
  }
  return place;
}

v1::Point Tpe::PointAt(const Place& place) const {
  v1::Point point = space_.Draw(random_, 0);
  for (std::size_t d = 0; d < axes_.size(); ++d) {
    (*point.mutable_values())[axes_[d].parameter.name()] = ValueAt(axes_[d].parameter, place[d]);
  }
  return point;
}

void Tpe::Begin(Index key, const v1::Point& point) {
  entries_[key] = {.place = Locate(point)};
  begun_.insert(Fingerprint(point));
  latest_.push_back(key);
  if (std::ssize(latest_) > kMostOthers) latest_.pop_front();
}

void Tpe::Tell(Index key, const Merit& merit) {
  if (!entries_.contains(key)) return;
  std::optional<Merit>& known = entries_.at(key).merit;
  if (known && *known <= merit) return;
  if (known) ranking_.erase({*known, key});
  known = merit;
  ranking_.emplace(merit, key);
}

v1::Point Tpe::Ask(Index number) {
  std::optional<v1::Point> point =
      std::ssize(ranking_) < kBlindResults ? std::nullopt : Estimate(number);
  return point ? *std::move(point) : DrawAny(number);
}

std::optional<v1::Point> Tpe::Estimate(Index draw) const {
  const Index count = std::min(DivideUp(std::ssize(ranking_), 10), kMostGood);
  std::set<Index> good_keys;
  std::vector<Parzen::Bump> good_bumps;
  for (const auto& [merit, key] : ranking_ | std::views::take(count)) {
    if (merit.tier == Merit::Tier::kFailed) break;
    // The better, the heavier.
    const auto weight = static_cast<double>(count - std::ssize(good_bumps));
    good_bumps.push_back({.centre = &entries_.at(key).place, .weight = weight});
    good_keys.insert(key);
  }
  std::vector<Parzen::Bump> other_bumps;
  for (const Index key : latest_) {
    if (!good_keys.contains(key)) other_bumps.push_back({.centre = &entries_.at(key).place});
  }
  const double width = BumpWidth(std::ssize(ranking_));
  const Parzen good(dimensions_, std::move(good_bumps), width);
  const Parzen others(dimensions_, std::move(other_bumps), width);

  std::multimap<double, Place, std::greater<>> candidates;
  for (Index i = 0; i < kCandidates; ++i) {
    Place place = good.Draw(random_.Fork("candidates").Fork(draw).Fork(i));
    const double promise = good.Density(place) / others.Density(place);
    // Only a great many dimensions overflow.
    candidates.emplace(std::isnan(promise) ? 0 : promise, std::move(place));
  }
  for (const auto& [promise, place] : candidates) {
    if (v1::Point point = PointAt(place); IsNew(point)) return point;
  }
  return std::nullopt;
}

v1::Point Tpe::DrawAny(Index draw) {
  constexpr Index kAttempts = 20;
  v1::Point point = space_.Draw(random_, draw);
  for (Index attempt = 0; attempt < kAttempts && !IsNew(point); ++attempt) {
    point = space_.Draw(random_.Fork(attempt), draw);
  }
  const Index size = space_.size().value_or(0);
  while (!IsNew(point) && scanned_ < size) point = space_.At(scanned_++);
  return point;
}

}  // namespace trawl::coordinator
