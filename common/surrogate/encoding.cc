#include "common/surrogate/encoding.h"

#include <algorithm>
#include <map>
#include <optional>

#include "common/spec/conditions.h"
#include "common/spec/values.h"
#include "common/surrogate/distributions.h"

namespace trawl {
namespace {

double MiddleOf(Index cell, Index cells) {
  return (static_cast<double>(cell) + 0.5) / static_cast<double>(cells);
}

v1::Parameter WithPossibleValues(const v1::Parameter& given) {
  v1::Parameter parameter = given;
  if (given.probabilities().empty()) return parameter;
  parameter.clear_probabilities();
  parameter.clear_choices();
  for (int i = 0; i < given.probabilities_size(); ++i) {
    if (given.probabilities(i) > 0)
      *parameter.mutable_choices()->add_values() = given.choices().values(i);
  }
  return parameter;
}

}  // namespace

Encoding::Encoding(std::span<const v1::Parameter* const> parameters) {
  std::map<std::string, std::size_t> axis_of;
  // A condition on a parameter with one value holds wherever that parameter's own conditions do.
  std::map<std::string, std::map<std::size_t, std::set<Index>>> needs_of;
  for (const v1::Parameter* parameter : parameters) {
    auto& needs = needs_of[parameter->name()];
    const auto require = [&](std::size_t axis, const std::set<Index>& cells) {
      std::erase_if(needs.try_emplace(axis, cells).first->second,
                    [&](Index cell) { return !cells.contains(cell); });
    };
    for (const v1::Condition& condition : parameter->conditions()) {
      const auto parent = axis_of.find(condition.parameter());
      if (parent != axis_of.end()) {
        require(parent->second, axes_[parent->second].lookup.FindAll(condition.values()));
        continue;
      }
      for (const auto& [axis, cells] : needs_of.at(condition.parameter())) require(axis, cells);
    }
    parameters_.push_back(*parameter);
    if (DomainSize(*parameter) == 1) continue;
    axis_of[parameter->name()] = axes_.size();
    AddAxis(*parameter, {needs.begin(), needs.end()});
  }
}

void Encoding::AddAxis(const v1::Parameter& given, std::vector<Requirement> requirements) {
  v1::Parameter parameter = WithPossibleValues(given);
  Dimension dimension{.cells = DomainSize(parameter).value_or(0)};
  if (parameter.has_choices()) {
    auto& values = *parameter.mutable_choices()->mutable_values();
    const auto is_number = [](const v1::Value& value) { return NumberIn(value).has_value(); };
    dimension.ordered = values.size() > 2 && std::ranges::all_of(values, is_number);
    if (dimension.ordered) std::ranges::stable_sort(values, {}, NumberIn);
  }
  dimensions_.push_back(dimension);
  axes_.push_back({.parameter = parameter,
                   .lookup = DomainLookup(parameter),
                   .requirements = std::move(requirements)});
}

double Encoding::CoordinateOf(std::size_t dimension, const v1::Value& value) const {
  const Axis& axis = axes_[dimension];
  const std::optional<double> number = NumberIn(value);
  if (axis.parameter.has_range())
    return number ? PlaceOf(axis.parameter.range(), *number) : kAbsent;
  const Index cells = dimensions_[dimension].cells;
  if (const std::optional<Index> cell = axis.lookup.Find(value)) return MiddleOf(*cell, cells);
  if (!number || !dimensions_[dimension].ordered) return kAbsent;
  const auto& values = axis.parameter.choices().values();
  const Index below = std::ranges::lower_bound(values, number, {}, NumberIn) - values.begin();
  return static_cast<double>(below) / static_cast<double>(cells);
}

Place Encoding::Locate(const google::protobuf::Map<std::string, v1::Value>& values) const {
  Place place(axes_.size(), kAbsent);
  for (std::size_t d = 0; d < place.size(); ++d) {
    if (const auto value = values.find(NameOf(d)); value != values.end())
      place[d] = CoordinateOf(d, value->second);
  }
  return place;
}

Index Encoding::CellOf(std::size_t dimension, double coordinate) const {
  const Index cells = dimensions_[dimension].cells;
  return std::clamp<Index>(static_cast<Index>(coordinate * static_cast<double>(cells)), 0,
                           cells - 1);
}

double Encoding::Snapped(std::size_t dimension, double coordinate) const {
  // The very ends of a distribution with no bounds are values that nobody meant.
  constexpr double kTail = 0.002;
  if (const Index cells = dimensions_[dimension].cells; cells > 0)
    return MiddleOf(CellOf(dimension, coordinate), cells);
  const v1::Parameter& parameter = axes_[dimension].parameter;
  const bool bounded = parameter.range().distribution() < v1::Range::DISTRIBUTION_NORMAL;
  const double inside = std::clamp(coordinate, bounded ? 0 : kTail, bounded ? 1 : 1 - kTail);
  return parameter.range().q() > 0 ? CoordinateOf(dimension, ValueAt(parameter, inside)) : inside;
}

Place Encoding::Settle(Place place) const {
  const auto is_met = [&](const Requirement& requirement) {
    const auto& [parent, cells] = requirement;
    return !IsAbsent(place[parent]) && cells.contains(CellOf(parent, place[parent]));
  };
  for (std::size_t d = 0; d < place.size(); ++d)
    place[d] = std::ranges::all_of(axes_[d].requirements, is_met) ? Snapped(d, place[d]) : kAbsent;
  return place;
}

v1::Point Encoding::PointAt(const Place& place) const {
  v1::Point point;
  std::size_t d = 0;
  for (const v1::Parameter& parameter : parameters_) {
    const bool varies = DomainSize(parameter) != 1;
    if (AppliesTo(parameter, point)) {
      (*point.mutable_values())[parameter.name()] =
          varies ? ValueAt(axes_[d].parameter, place[d]) : DomainValue(parameter, 0);
    }
    if (varies) ++d;
  }
  return point;
}

}  // namespace trawl
