#include "common/spec/default_values.h"

#include <cmath>

#include "common/spec/conditions.h"
#include "common/spec/recipes.h"
#include "common/spec/search.h"
#include "common/spec/values.h"

namespace trawl {
namespace {

double DefaultNumber(const ParameterRule& wanted, const v1::Point& point, Task task) {
  Recipe recipe{.model = ArchitectureFor(task)};
  for (const auto& [name, value] : point.values()) {
    if (wanted.name == "layers" && value.has_list()) return value.list().values_size();
    const ParameterRule& rule = FindRule(name, task);
    if (rule.set != nullptr) rule.set(recipe, rule.Numbers(value).front());
  }
  return wanted.fallback_for != nullptr ? wanted.fallback_for(recipe) : wanted.fallback;
}

}  // namespace

v1::Value DefaultValue(const ParameterRule& rule, const v1::Point& point, Task task) {
  using enum ParameterRule::Kind;
  const double number = DefaultNumber(rule, point, task);
  if (rule.kind == kFlag) return FlagValue(number != 0);
  if (rule.kind == kWord) return TextValue(rule.words[static_cast<std::size_t>(number)]);
  return rule.kind == kInteger ? IntegerValue(std::llround(number)) : RealValue(number);
}

void SpellOutDefaults(const v1::Spec& spec, v1::Point& point) {
  const Task task = FromProto(spec.task());
  for (const v1::Parameter* parameter : InDependencyOrder(spec)) {
    if (point.values().contains(parameter->name()) || !IsPartOfPoint(spec, *parameter) ||
        !AppliesTo(*parameter, point)) {
      continue;
    }
    const v1::Value value = DefaultValue(FindRule(parameter->name(), task), point, task);
    (*point.mutable_values())[parameter->name()] = value;
  }
}

}  // namespace trawl
