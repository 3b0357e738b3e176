#include "common/spec/conditions.h"

#include <algorithm>
#include <map>
#include <ranges>
#include <set>

#include "common/base/text.h"
#include "common/spec/domain.h"
#include "common/spec/spec.h"
#include "common/spec/values.h"

namespace trawl {
namespace {

using Parameters = std::map<std::string_view, const v1::Parameter*>;

template <typename... Parts>
SpecError ConditionRefusal(const v1::Parameter& parameter, const Parts&... problem) {
  return {Concat("parameters.", parameter.name(), ".when"),
          Concat(Quoted(parameter.name()), " ", problem...)};
}

std::string Remedy(const v1::Parameter& parent, const v1::Value& value) {
  if (parent.has_range()) {
    return Concat("it goes from ", FormatNumber(parent.range().min()), " to ",
                  FormatNumber(parent.range().max()));
  }
  std::vector<std::string> taken;
  for (const v1::Value& choice : parent.choices().values()) taken.push_back(FormatValue(choice));
  if (std::ranges::count(taken, FormatValue(value)) > 0)
    return "spell it as the parameter does, with or without quotes";
  return "its values are " + SomeQuoted(taken);
}

void CheckCondition(const v1::Spec& spec, const Parameters& parameters, const v1::Parameter& child,
                    const v1::Condition& condition) {
  const std::string name = Quoted(condition.parameter());
  const auto found = parameters.find(condition.parameter());
  if (found == parameters.end()) {
    const auto names = std::views::keys(parameters);
    throw ConditionRefusal(child, "depends on ", name, ", which is not under 'parameters'; ",
                           Suggest(condition.parameter(), std::vector(names.begin(), names.end())));
  }
  const v1::Parameter& parent = *found->second;
  if (!IsPartOfPoint(spec, child) || !IsPartOfPoint(spec, parent)) {
    throw ConditionRefusal(
        child, "cannot depend on ", name,
        ": every run of a built-in model yields a trial at each count of 'epochs'; "
        "remove the 'when'");
  }
  if (!DomainSize(parent)) {
    throw ConditionRefusal(
        child, "depends on ", name,
        ", which is a continuous range; list that parameter's values, or add a 'step'");
  }
  if (condition.values().empty())
    throw ConditionRefusal(child, "depends on ", name, ", but lists none of its values");
  const DomainLookup lookup(parent);
  for (const v1::Value& value : condition.values()) {
    const std::optional<Index> index = lookup.Find(value);
    if (index && AreSame(value, DomainValue(parent, *index))) continue;
    throw ConditionRefusal(child, "depends on ", name, " being ", Quoted(FormatValue(value)),
                           ", which it never is; ", Remedy(parent, value));
  }
}

// Each of the `unordered` parameters has a parent among them, so going from parent to parent must
// come round to one that was passed before.
SpecError CycleAmong(const Parameters& unordered) {
  const auto parent_of = [&](const v1::Parameter* child) {
    const auto is_unordered = [&](const auto& c) { return unordered.contains(c.parameter()); };
    return unordered.at(std::ranges::find_if(child->conditions(), is_unordered)->parameter());
  };
  const v1::Parameter* start = unordered.begin()->second;
  for (std::set<const v1::Parameter*> passed; passed.insert(start).second;)
    start = parent_of(start);
  std::vector<std::string> others;
  for (const v1::Parameter* next = parent_of(start); next != start; next = parent_of(next))
    others.push_back(next->name());
  return ConditionRefusal(*start, "depends on itself",
                          others.empty() ? "" : " through " + SomeQuoted(others),
                          "; remove a 'when'");
}

}  // namespace

const v1::Parameter* FindParameter(const v1::Spec& spec, std::string_view name) {
  const auto found = std::ranges::find(spec.parameters(), name, &v1::Parameter::name);
  return found == spec.parameters().end() ? nullptr : &*found;
}

bool Holds(const v1::Condition& condition, const v1::Point& point) {
  const auto found = point.values().find(condition.parameter());
  return found != point.values().end() &&
         std::ranges::any_of(condition.values(),
                             [&](const v1::Value& value) { return AreSame(value, found->second); });
}

bool AppliesTo(const v1::Parameter& parameter, const v1::Point& point) {
  return std::ranges::all_of(parameter.conditions(), [&](const v1::Condition& condition) {
    return Holds(condition, point);
  });
}

std::string Describe(const v1::Condition& condition) {
  constexpr int kMostShown = 5;
  std::string text = condition.parameter() + " is ";
  for (int i = 0; i < std::min(condition.values_size(), kMostShown); ++i)
    text += (i == 0 ? "" : " or ") + FormatValue(condition.values(i));
  return Printable(condition.values_size() > kMostShown ? text + " or the like" : text);
}

std::vector<const v1::Parameter*> InDependencyOrder(const v1::Spec& spec) {
  std::multimap<std::string_view, const v1::Parameter*> children;
  std::map<const v1::Parameter*, int> parents_placed;
  std::vector<const v1::Parameter*> ready;  // The next to be placed is at the back.
  for (const v1::Parameter& parameter : std::views::reverse(spec.parameters())) {
    if (parameter.conditions().empty()) ready.push_back(&parameter);
    for (const v1::Condition& condition : parameter.conditions())
      children.emplace(condition.parameter(), &parameter);
  }
  std::vector<const v1::Parameter*> ordered;
  while (!ready.empty()) {
    ordered.push_back(ready.back());
    ready.pop_back();
    for (auto [entry, end] = children.equal_range(ordered.back()->name()); entry != end; ++entry) {
      const v1::Parameter* child = entry->second;
      if (++parents_placed[child] == child->conditions_size()) ready.push_back(child);
    }
  }
  return ordered;
}

void CheckConditions(const v1::Spec& spec) {
  Parameters parameters;
  for (const v1::Parameter& parameter : spec.parameters())
    parameters[parameter.name()] = &parameter;
  for (const v1::Parameter& parameter : spec.parameters()) {
    for (const v1::Condition& condition : parameter.conditions())
      CheckCondition(spec, parameters, parameter, condition);
  }
  for (const v1::Parameter* parameter : InDependencyOrder(spec))
    parameters.erase(parameter->name());
  if (!parameters.empty()) throw CycleAmong(parameters);
}

}  // namespace trawl
