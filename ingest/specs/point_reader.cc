#include "ingest/specs/point_reader.h"

#include <algorithm>
#include <map>
#include <optional>
#include <ranges>
#include <utility>

#include "common/base/text.h"
#include "common/spec/conditions.h"
#include "common/spec/default_values.h"
#include "common/spec/domain.h"
#include "common/spec/parameters.h"
#include "common/spec/recipes.h"
#include "common/spec/search.h"
#include "common/spec/values.h"
#include "common/surrogate/distributions.h"
#include "ingest/cells/ranges.h"
#include "ingest/specs/parameter_reader.h"

namespace trawl::ingest {
namespace {

using Kind = YamlNode::Kind;
using Conditions = google::protobuf::RepeatedPtrField<v1::Condition>;

bool IsGroup(const v1::Spec& spec, const std::string& name) {
  return Contains(spec.program().groups(), name);
}

// Visits `node` under its full name, or its entries under theirs if it stands for a group.
void ForEachNamed(const YamlNode& node, const std::string& name, const v1::Spec& spec,
                  const auto& visit) {
  if (node.kind != Kind::kMap || !IsGroup(spec, name)) {
    visit(name, node);
    return;
  }
  for (const YamlNode& child : node.children)
    ForEachNamed(child, Concat(name, ".", child.key), spec, visit);
}

// Compares values with those that one parameter takes.
class Domain {
 public:
  explicit Domain(const v1::Parameter& parameter) : parameter_(parameter), lookup_(parameter) {}

  // Returns the value with the type that the parameter would give it.
  v1::Value Respelt(const v1::Value& value) const {
    if (const std::optional<Index> index = lookup_.Find(value))
      return DomainValue(parameter_, *index);
    const std::optional<double> number = NumberIn(value);
    if (!number || !IsContinuous()) return value;
    const std::optional<Index> whole = WholeNumber(*number);
    const double q = parameter_.range().q();
    return whole && q > 0 && WholeNumber(q) ? IntegerValue(*whole) : RealValue(*number);
  }

  bool Has(const v1::Value& value) const {
    if (!IsContinuous()) return lookup_.Find(value).has_value();
    const v1::Range& range = parameter_.range();
    const std::optional<double> number = NumberIn(value);
    return number && (range.distribution() >= v1::Range::DISTRIBUTION_NORMAL ||
                      (*number >= range.min() && *number <= range.max()));
  }

 private:
  bool IsContinuous() const {
    return parameter_.has_range() &&
           parameter_.range().distribution() != v1::Range::DISTRIBUTION_INT_UNIFORM;
  }

  const v1::Parameter& parameter_;
  DomainLookup lookup_;
};

class ConditionReader {
 public:
  explicit ConditionReader(v1::Spec& spec) : spec_(spec) {}

  // Visits the entries in the order in which ReadParameters added them.
  void Read(const YamlNode& parameters, const std::string& prefix, const Conditions& inherited) {
    for (const YamlNode& entry : parameters.children) {
      Conditions conditions = inherited;
      if (const YamlNode* when = entry.Find("when")) Add(*when, prefix, entry.key, conditions);
      if (const YamlNode* nested = entry.Find("parameters")) {
        Read(*nested, Concat(prefix, entry.key, "."), conditions);
      } else {
        *spec_.mutable_parameters(next_++)->mutable_conditions() = std::move(conditions);
      }
    }
  }

 private:
  // A name is sought beside the entry first, and then in each group around it.
  std::string Resolve(const std::string& key, std::string prefix, const std::string& own) const {
    while (!prefix.empty()) {
      const std::string name = prefix + key;
      if (name != own && (FindParameter(spec_, name) != nullptr || IsGroup(spec_, name))) break;
      prefix.pop_back();
      prefix.resize(prefix.rfind('.') + 1);
    }
    return prefix + key;
  }

  void Add(const YamlNode& when, const std::string& prefix, const std::string& key,
           Conditions& conditions) const {
    if (when.kind != Kind::kMap) {
      throw when.Refusal(
          "'when' must name a parameter and its values, as in 'when: {optimizer: [sgd, rmsprop]}'");
    }
    const auto add = [&](const std::string& name, const YamlNode& node) {
      v1::Condition& condition = *conditions.Add();
      condition.set_parameter(name);
      const v1::Parameter* parent = FindParameter(spec_, name);
      const Domain domain(parent == nullptr ? v1::Parameter::default_instance() : *parent);
      for (const YamlNode& value : node.kind == Kind::kList ? node.Entries() : std::span(&node, 1))
        *condition.add_values() = domain.Respelt(ReadValue(value, name, spec_));
    };
    for (const YamlNode& child : when.children)
      ForEachNamed(child, Resolve(child.key, prefix, prefix + key), spec_, add);
  }

  v1::Spec& spec_;
  int next_ = 0;
};

// Returns the first of a list's likeliest values, or the middle of a range.
v1::Value UsualValue(const v1::Parameter& parameter) {
  if (parameter.has_range()) return ValueAt(parameter, 0.5);
  const auto& chances = parameter.probabilities();
  return DomainValue(parameter, std::ranges::max_element(chances) - chances.begin());
}

// Gives a point the parents that its values need, and then the usual value of whatever else it
// lacks.
void Complete(v1::Point& point, const v1::Spec& spec) {
  const std::vector<const v1::Parameter*> ordered = InDependencyOrder(spec);
  auto& values = *point.mutable_values();
  std::map<std::string, std::vector<const v1::Condition*>> needs;
  for (const v1::Parameter* parameter : std::views::reverse(ordered)) {
    const std::vector<const v1::Condition*>& needed = needs[parameter->name()];
    if (!needed.empty() && !values.contains(parameter->name())) {
      for (const v1::Value& value : needed.back()->values()) {
        values[parameter->name()] = value;
        if (std::ranges::all_of(needed, [&](const auto* c) { return Holds(*c, point); })) break;
      }
    }
    if (!values.contains(parameter->name())) continue;
    for (const v1::Condition& condition : parameter->conditions())
      needs[condition.parameter()].push_back(&condition);
  }
  for (const v1::Parameter* parameter : ordered) {
    if (IsPartOfPoint(spec, *parameter) && AppliesTo(*parameter, point))
      values.try_emplace(parameter->name(), UsualValue(*parameter));
  }
}

// Removes from a model's point what says nothing: one of the sweep's own epoch counts, and the
// default of a parameter that the spec does not name. The point may then be one of the grid's.
void Simplify(v1::Point& point, const v1::Spec& spec) {
  const Task task = FromProto(spec.task());
  for (const ParameterRule& rule : ParameterRules()) {
    if (!rule.tasks.contains(task) || !point.values().contains(rule.name)) continue;
    const v1::Value& value = point.values().at(rule.name);
    const bool says_nothing = rule.name == "epochs"
                                  ? Contains(TrialEpochs(spec), value.integer())
                                  : FindParameter(spec, rule.name) == nullptr &&
                                        AreSame(value, DefaultValue(rule, point, task));
    if (says_nothing) point.mutable_values()->erase(rule.name);
  }
}

class StartPointReader {
 public:
  StartPointReader(const v1::Spec& spec, std::vector<std::string>& notes)
      : spec_(spec), notes_(notes) {
    for (const v1::Parameter& parameter : spec.parameters())
      domains_.try_emplace(parameter.name(), parameter);
  }

  v1::Point Read(const YamlNode& node) {
    if (node.kind != Kind::kMap) {
      throw node.Refusal(
          "'start_with' must be a list of points, such as [{optimizer: adam, dropout: 0.1}]");
    }
    v1::Point point;
    const auto add = [&](const std::string& name, const YamlNode& entry) {
      v1::Value value = ReadValue(entry, name, spec_);
      if (domains_.contains(name)) value = domains_.at(name).Respelt(value);
      if (!point.mutable_values()->try_emplace(name, std::move(value)).second)
        throw entry.Refusal(Quoted(name), " is given twice; remove one");
    };
    for (const YamlNode& child : node.children) ForEachNamed(child, child.key, spec_, add);
    Complete(point, spec_);
    if (!IsProgram(spec_)) Simplify(point, spec_);
    const auto note = [&](const std::string& name, const YamlNode& entry) {
      if (point.values().contains(name)) NoteIfOutside(entry, name, point.values().at(name));
    };
    for (const YamlNode& child : node.children) ForEachNamed(child, child.key, spec_, note);
    return point;
  }

 private:
  // A point outside the space is often the very one to compare with, but it may be a slip.
  void NoteIfOutside(const YamlNode& entry, const std::string& name, const v1::Value& value) {
    const auto domain = domains_.find(name);
    if (domain != domains_.end() && domain->second.Has(value)) return;
    const Error note =
        domain == domains_.end()
            ? entry.Refusal(Quoted(name), " is not under 'parameters', so only this point has it")
            : entry.Refusal(Quoted(name), " never takes ", Quoted(FormatValue(value)),
                            " under 'parameters', so only this point has that value");
    notes_.emplace_back(note.what());
  }

  const v1::Spec& spec_;
  std::vector<std::string>& notes_;
  std::map<std::string, Domain> domains_;
};

}  // namespace

void ReadConditions(const YamlNode& parameters, v1::Spec& spec) {
  ConditionReader(spec).Read(parameters, "", {});
}

void ReadStartPoints(const YamlNode& start_with, v1::Spec& spec, std::vector<std::string>& notes) {
  StartPointReader reader(spec, notes);
  const bool is_one = start_with.kind == Kind::kMap;
  for (const YamlNode& node : is_one ? std::span(&start_with, 1) : start_with.Entries())
    *spec.add_start_with() = reader.Read(node);
}

}  // namespace trawl::ingest
