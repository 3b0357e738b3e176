#include "common/spec/idle_parameters.h"

#include <algorithm>
#include <array>
#include <optional>
#include <span>
#include <string_view>

#include "common/base/error.h"
#include "common/base/text.h"
#include "common/spec/conditions.h"
#include "common/spec/domain.h"
#include "common/spec/search.h"
#include "common/spec/values.h"

namespace trawl {
namespace {

// The children are idle when the parent has the value `off`.
struct Switch {
  std::string_view parent;
  double off = 0;
  bool off_by_default = false;
  std::span<const std::string_view> children;
};

constexpr auto kOfLayers = std::to_array<std::string_view>(
    {"cell", "neurons", "activation", "bidirectional", "dense", "dropout", "segment"});
constexpr auto kOfDecay = std::to_array<std::string_view>({"decay_after"});

constexpr std::array kSwitches{
    Switch{.parent = "layers", .off = 0, .children = kOfLayers},
    Switch{.parent = "learning_rate_decay", .off = 1, .off_by_default = true, .children = kOfDecay},
};

// Returns the condition that the switch is on, or nothing if the spec never turns it off. It is
// also nothing if the parent is conditional, since a condition cannot ask that one be absent.
std::optional<v1::Condition> ConditionFor(const Switch& rule, const v1::Spec& spec) {
  v1::Condition on;
  on.set_parameter(rule.parent);
  const v1::Parameter* parent = FindParameter(spec, rule.parent);
  if (parent == nullptr) return rule.off_by_default ? std::optional(on) : std::nullopt;
  const Index size = DomainSize(*parent).value_or(0);
  for (Index index = 0; index < size; ++index) {
    const v1::Value value = DomainValue(*parent, index);
    if (NumberIn(value) != rule.off) *on.add_values() = value;
  }
  return on.values_size() < size && parent->conditions().empty() ? std::optional(on) : std::nullopt;
}

bool IsParent(const v1::Spec& spec, const std::string& name) {
  return std::ranges::any_of(spec.parameters(), [&](const v1::Parameter& parameter) {
    return std::ranges::count(parameter.conditions(), name, &v1::Condition::parameter) > 0;
  });
}

}  // namespace

std::vector<std::string> ExcludeIdleParameters(v1::Spec& spec) {
  std::vector<std::string> notes;
  if (IsProgram(spec)) return notes;
  auto& parameters = *spec.mutable_parameters();
  for (const Switch& rule : kSwitches) {
    const std::optional<v1::Condition> on = ConditionFor(rule, spec);
    if (!on) continue;
    for (const std::string_view name : rule.children) {
      const auto child = std::ranges::find(parameters, name, &v1::Parameter::name);
      if (child == parameters.end() || DomainSize(*child) == 1 ||
          std::ranges::count(child->conditions(), rule.parent, &v1::Condition::parameter) > 0) {
        continue;
      }
      if (!on->values().empty()) {
        *child->add_conditions() = *on;
      } else if (!IsParent(spec, child->name())) {
        notes.push_back(Concat(Quoted(name), " has no effect while ", Quoted(rule.parent), " is ",
                               rule.off, ", so it is not swept"));
        parameters.erase(child);
      }
    }
  }
  return notes;
}

v1::Point TakeIdleParameters(v1::Point& point) {
  v1::Point idle;
  for (const Switch& rule : kSwitches) {
    const auto parent = point.values().find(rule.parent);
    if (parent == point.values().end() ? !rule.off_by_default
                                       : NumberIn(parent->second) != rule.off)
      continue;
    for (const std::string_view name : rule.children) {
      if (!point.values().contains(name)) continue;
      (*idle.mutable_values())[name] = point.values().at(name);
      point.mutable_values()->erase(name);
    }
  }
  return idle;
}

}  // namespace trawl
