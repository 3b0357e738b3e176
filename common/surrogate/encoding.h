#pragma once

#include <set>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "common/spec/domain.h"
#include "common/surrogate/place.h"
#include "trawl/v1/spec.pb.h"

namespace trawl {

// Lays a valid spec's points out in the unit cube. A range is spread by its distribution, and
// listed values get equal cells, with numbers in ascending order. A value whose probability is 0
// gets no cell.
class Encoding {
 public:
  // Each parameter must come after those that its conditions name.
  explicit Encoding(std::span<const v1::Parameter* const> parameters);

  std::span<const Dimension> dimensions() const { return dimensions_; }
  const std::string& NameOf(std::size_t dimension) const {
    return axes_[dimension].parameter.name();
  }

  // A number that its parameter does not take gets the nearest place, and any other such value
  // counts as absent.
  Place Locate(const google::protobuf::Map<std::string, v1::Value>& values) const;
  // Turns any coordinates, of which none is absent, into the place of the nearest point.
  Place Settle(Place place) const;
  // The place must come from Settle.
  v1::Point PointAt(const Place& place) const;

 private:
  // An earlier dimension, and the cells of it in which a condition holds.
  using Requirement = std::pair<std::size_t, std::set<Index>>;

  struct Axis {
    v1::Parameter parameter;  // Its choices are in the order of the cells.
    DomainLookup lookup;
    std::vector<Requirement> requirements;
  };

  void AddAxis(const v1::Parameter& given, std::vector<Requirement> requirements);
  double CoordinateOf(std::size_t dimension, const v1::Value& value) const;
  double Snapped(std::size_t dimension, double coordinate) const;
  Index CellOf(std::size_t dimension, double coordinate) const;

  std::vector<v1::Parameter> parameters_;
  std::vector<Axis> axes_;
  std::vector<Dimension> dimensions_;  // One for each axis.
};

}  // namespace trawl
