#pragma once

#include <optional>
#include <set>
#include <string>
#include <unordered_map>

#include "common/base/integers.h"
#include "trawl/v1/spec.pb.h"

namespace trawl {

// Whole numbers up to here are exact as doubles.
constexpr double kLargestWhole = 1e15;

// How many values a valid parameter may take: at least one, or nothing for a continuous range.
std::optional<Index> DomainSize(const v1::Parameter& parameter);

// The value of a finite domain at an `index` below its size. Choices keep the user's order, and
// ranges ascend.
v1::Value DomainValue(const v1::Parameter& parameter, Index index);

// A draw from a continuous range, rounded to a multiple of its `q` if it has one. A whole `q` gives
// integers.
v1::Value Quantised(const v1::Range& range, double number);

// True if two values have the same type and content, so 1 is not the same as 1.0.
bool AreSame(const v1::Value& a, const v1::Value& b);

// Finds the indices of values in a parameter's domain. A number is found whether it is spelt as an
// integer or as a real. Nothing is found in a continuous range.
class DomainLookup {
 public:
  explicit DomainLookup(const v1::Parameter& parameter);

  std::optional<Index> Find(const v1::Value& value) const;
  std::set<Index> FindAll(const google::protobuf::RepeatedPtrField<v1::Value>& values) const;

 private:
  std::unordered_map<std::string, Index> choices_;  // By their bytes.
  v1::Range range_;
};

// Returns a number as an integer, if it is whole and of at most 15 digits.
std::optional<Index> WholeNumber(double number);

}  // namespace trawl
