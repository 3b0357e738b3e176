#include "common/spec/domain.h"

#include <cmath>

#include "common/spec/values.h"

namespace trawl {
namespace {}  // namespace

std::optional<Index> DomainSize(const v1::Parameter& parameter) {
  if (parameter.has_choices()) return parameter.choices().values_size();
  const v1::Range& range = parameter.range();
  if (range.distribution() != v1::Range::DISTRIBUTION_INT_UNIFORM) return std::nullopt;
  return static_cast<Index>(range.max()) - static_cast<Index>(range.min()) + 1;
}

v1::Value DomainValue(const v1::Parameter& parameter, Index index) {
  if (parameter.has_choices()) return parameter.choices().values(static_cast<int>(index));
  return IntegerValue(static_cast<Index>(parameter.range().min()) + index);
}

v1::Value Quantised(const v1::Range& range, double number) {
  const double q = range.q();
  if (q <= 0) return RealValue(number);
  const double multiple = std::nearbyint(number / q);
  if (q == std::floor(q) && std::abs(multiple * q) < kLargestWhole)
    return IntegerValue(std::llround(multiple * q));
  // Dividing by 10 gives 0.3, where multiplying by 0.1 would not.
  const double inverse = 1 / q;
  return RealValue((inverse == std::floor(inverse) ? multiple / inverse : multiple * q) + 0.0);
}

bool AreSame(const v1::Value& a, const v1::Value& b) {
  return a.SerializeAsString() == b.SerializeAsString();
}

DomainLookup::DomainLookup(const v1::Parameter& parameter) : range_(parameter.range()) {
  for (Index index = 0; const v1::Value& value : parameter.choices().values())
    choices_.emplace(value.SerializeAsString(), index++);
}

std::optional<Index> DomainLookup::Find(const v1::Value& value) const {
  const std::optional<double> number = NumberIn(value);
  const bool whole = number && WholeNumber(*number);
  if (range_.distribution() == v1::Range::DISTRIBUTION_INT_UNIFORM) {
    if (!number || !whole || *number < range_.min() || *number > range_.max()) return std::nullopt;
    return WholeNumber(*number - range_.min());
  }
  auto found = choices_.find(value.SerializeAsString());
  if (found == choices_.end() && number && whole) {
    const v1::Value respelt =
        value.has_real() ? IntegerValue(static_cast<Index>(*number)) : RealValue(*number);
    found = choices_.find(respelt.SerializeAsString());
  }
  return found == choices_.end() ? std::nullopt : std::optional(found->second);
}

std::set<Index> DomainLookup::FindAll(
    const google::protobuf::RepeatedPtrField<v1::Value>& values) const {
  std::set<Index> indices;
  for (const v1::Value& value : values) {
    if (const std::optional<Index> index = Find(value)) indices.insert(*index);
  }
  return indices;
}

std::optional<Index> WholeNumber(double number) {
  if (number != std::floor(number) || std::abs(number) > kLargestWhole) return std::nullopt;
  return std::llround(number);
}

}  // namespace trawl
