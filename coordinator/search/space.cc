#include "coordinator/search/space.h"

#include <limits>
#include <ranges>

#include "common/spec/domain.h"
#include "common/spec/search.h"
#include "common/surrogate/distributions.h"

namespace trawl::coordinator {

Space::Space(const v1::Spec& spec) {
  for (const v1::Parameter& parameter : spec.parameters()) {
    if (IsPartOfPoint(spec, parameter)) parameters_.push_back(parameter);
  }
}

std::optional<Index> Space::size() const {
  Index points = 1;
  for (const v1::Parameter& parameter : parameters_) {
    const std::optional<Index> values = DomainSize(parameter);
    if (!values || !parameter.probabilities().empty() ||
        *values > std::numeric_limits<Index>::max() / points)
      return std::nullopt;
    points *= *values;
  }
  return points;
}

v1::Point Space::At(Index index) const {
  v1::Point point;
  for (const v1::Parameter& parameter : std::views::reverse(parameters_)) {
    const Index values = DomainSize(parameter).value_or(1);
    (*point.mutable_values())[parameter.name()] = DomainValue(parameter, index % values);
    index /= values;
  }
  return point;
}

v1::Point Space::Draw(const Random& random, Index draw) const {
  v1::Point point;
  for (const v1::Parameter& parameter : parameters_) {
    (*point.mutable_values())[parameter.name()] =
        ValueAt(parameter, random.Fork(parameter.name()).Uniform(draw));
  }
  return point;
}

std::uint64_t Fingerprint(const v1::Point& point) {
  std::uint64_t sum = 0;
  for (const auto& [name, value] : point.values())
    sum += Random(0).Fork(name).Fork(value.SerializeAsString()).Bits(0);
  return sum;
}

}  // namespace trawl::coordinator
