#pragma once

#include <nlohmann/json.hpp>
#include <string>
#include <string_view>

#include "common/spec/spec.h"
#include "common/spec/values.h"

namespace trawl {

inline v1::Value ValueOf(std::string_view json) {
  return ValueFromJson(nlohmann::json::parse(json));
}

// From a JSON object of values.
inline v1::Point PointOf(std::string_view json) {
  v1::Point point;
  const auto values = nlohmann::json::parse(json);
  for (const auto& item : values.items()) {
    (*point.mutable_values())[item.key()] = ValueFromJson(item.value());
  }
  return point;
}

// A grid, from a JSON object of lists of choices.
inline v1::Spec GridOf(std::string_view json) {
  v1::Spec spec = DefaultSpec();
  spec.set_name("test");
  const auto lists = nlohmann::json::parse(json);
  for (const auto& item : lists.items()) {
    v1::Parameter& parameter = *spec.add_parameters();
    parameter.set_name(item.key());
    *parameter.mutable_choices() = ValueFromJson(item.value()).list();
  }
  return spec;
}

inline void AddRange(v1::Spec& spec, const std::string& name, v1::Range::Distribution distribution,
                     double min, double max) {
  v1::Parameter& parameter = *spec.add_parameters();
  parameter.set_name(name);
  parameter.mutable_range()->set_distribution(distribution);
  parameter.mutable_range()->set_min(min);
  parameter.mutable_range()->set_max(max);
}

// Gives `child` the condition that `parent` has a value in a JSON list.
inline void AddCondition(v1::Spec& spec, std::string_view child, std::string_view parent,
                         std::string_view json) {
  for (v1::Parameter& parameter : *spec.mutable_parameters()) {
    if (parameter.name() != child) continue;
    v1::Condition& condition = *parameter.add_conditions();
    condition.set_parameter(parent);
    *condition.mutable_values() = ValueOf(json).list().values();
  }
}

}  // namespace trawl
