#include "ingest/specs/parameter_reader.h"

#include <cmath>
#include <nlohmann/json.hpp>
#include <optional>
#include <utility>

#include "common/base/text.h"
#include "common/spec/domain.h"
#include "common/spec/parameters.h"
#include "common/spec/recipes.h"
#include "common/spec/spec.h"
#include "common/spec/values.h"
#include "ingest/cells/amounts.h"
#include "ingest/cells/scanning.h"
#include "ingest/specs/decimal_steps.h"

namespace trawl::ingest {
namespace {

using RuleKind = ParameterRule::Kind;
using Range = v1::Range;

// W&B passes a whole number that has an exponent, such as 3e6, as an integer.
std::optional<Index> ProgramInteger(const std::string& text) {
  if (text.find_first_of("eE") == std::string::npos) return ParseInteger(text);
  const std::optional<double> number = ParseReal(text);
  return number ? WholeNumber(*number) : std::nullopt;
}

// Gives a program's value the type that W&B's YAML reader would.
nlohmann::json ProgramValue(const YamlNode& node) {
  if (node.kind == YamlNode::Kind::kNull) return nullptr;
  if (node.kind != YamlNode::Kind::kScalar) {
    const bool list = node.kind == YamlNode::Kind::kList;
    nlohmann::json json = list ? nlohmann::json::array() : nlohmann::json::object();
    for (const YamlNode& child : node.children)
      (list ? json.emplace_back() : json[child.key]) = ProgramValue(child);
    return json;
  }
  if (node.quoted) return node.text;
  if (const std::optional<Index> integer = ProgramInteger(node.text)) return *integer;
  if (const std::optional<double> real = ParseReal(node.text)) return *real;
  const std::string word = Lowercase(node.text);
  if (word == "true" || word == "yes" || word == "on") return true;
  if (word == "false" || word == "no" || word == "off") return false;
  return node.text;
}

// Reads one entry. A built-in model's numbers are typed by their parameter, so that `0` and `0.0`
// make the same spec; a program's are typed as they are spelt.
class EntryReader {
 public:
  EntryReader(const YamlNode& node, std::string name, const v1::Spec& spec,
              std::vector<std::string>& notes)
      : node_(node),
        name_(std::move(name)),
        rule_(IsProgram(spec) ? nullptr : &FindRule(name_, FromProto(spec.task()))),
        grid_(spec.method() == v1::METHOD_GRID),
        notes_(notes) {}

  v1::Parameter Read() {
    v1::Parameter parameter =
        node_.kind == YamlNode::Kind::kMap ? LongForm() : Listed(node_.Entries());
    parameter.set_name(name_);
    return parameter;
  }

  v1::Value CheckedValue(const YamlNode& node) const {
    v1::Value value = Value(node);
    if (rule_ != nullptr) rule_->Numbers(value);
    return value;
  }

 private:
  v1::Value Number(double number, bool spelt_whole) const {
    const std::optional<Index> whole = WholeNumber(number);
    return whole && (rule_ == nullptr ? spelt_whole : rule_->kind != RuleKind::kReal)
               ? IntegerValue(*whole)
               : RealValue(number);
  }

  v1::Value Value(const YamlNode& node) const {
    if (rule_ == nullptr) return ValueFromJson(ProgramValue(node));
    if (node.kind == YamlNode::Kind::kList) {
      v1::Value value;
      v1::ValueList& list = *value.mutable_list();
      for (const YamlNode& entry : node.children) *list.add_values() = Value(entry);
      return value;
    }
    if (node.kind != YamlNode::Kind::kScalar)
      throw node.Refusal("'", name_, "' needs a value here: ", rule_->Allowed());
    if (node.quoted) return TextValue(node.text);
    if (const std::optional<double> number = ParseReal(node.text)) return Number(*number, false);
    const std::string word = Lowercase(node.text);
    if (word == "true" || word == "false") return FlagValue(word == "true");
    return TextValue(node.text);
  }

  v1::Parameter Listed(std::span<const YamlNode> nodes) const {
    v1::Parameter parameter;
    v1::ValueList& choices = *parameter.mutable_choices();
    for (const YamlNode& node : nodes) {
      // Checked here too, since a list may have a line for each value.
      try {
        *choices.add_values() = CheckedValue(node);
      } catch (const SpecError& error) {
        throw node.Refusal(error.what());
      }
    }
    return parameter;
  }

  double RealAt(std::string_view key, double fallback) const {
    const YamlNode* found = node_.Find(key);
    return found == nullptr ? fallback : found->Real();
  }
  double Min() const { return node_.Require("min", "the low end of its range").Real(); }
  double Max() const { return node_.Require("max", "the high end of its range").Real(); }
  bool IsSpeltWhole(std::string_view key) const {
    return node_.Find(key) == nullptr || ProgramInteger(node_.Find(key)->Text());
  }

  v1::Parameter Stepped(std::string_view step, bool include_max) const {
    v1::Parameter parameter;
    const Steps steps{.min = Min(), .max = Max(), .step = RealAt(step, 1)};
    const bool whole = IsSpeltWhole("min") && IsSpeltWhole(step);
    try {
      for (const double number : CountInDecimal(steps, kMostChoices)) {
        if (include_max || number < steps.max)
          *parameter.mutable_choices()->add_values() = Number(number, whole);
      }
    } catch (const Error& error) {
      throw node_.Refusal(Quoted(name_), " ", error.what());
    }
    return parameter;
  }

  // In log_uniform and its kin, W&B takes the bounds for exponents.
  void SetLogBounds(std::string_view label, Range& range) {
    range.set_distribution(Range::DISTRIBUTION_LOG_UNIFORM_VALUES);
    if (label.ends_with("_values")) return;
    const bool inverse = label.starts_with("inv_");
    const auto [min, max] =
        inverse ? std::pair(-range.max(), -range.min()) : std::pair(range.min(), range.max());
    range.set_min(std::exp(min));
    range.set_max(std::exp(max));
    notes_.emplace_back(node_
                            .Refusal("the bounds of ", label, " are natural logarithms, so ",
                                     Quoted(name_), " goes from ", range.min(), " to ", range.max(),
                                     "; if you meant them as values, use log_uniform_values")
                            .what());
  }

  v1::Parameter Drawn(std::string_view label) {
    if (grid_ && label == "q_uniform") return Stepped("q", /*include_max=*/false);
    v1::Parameter parameter;
    Range& range = *parameter.mutable_range();
    if (label.starts_with("q_")) {
      range.set_q(RealAt("q", 1));
      if (range.q() <= 0) throw node_.Refusal(Quoted(name_), " needs a q above 0");
      label.remove_prefix(2);
    } else if (node_.Find("q") != nullptr) {
      throw node_.Refusal(Quoted(name_), " has a q, which needs a distribution such as q_uniform");
    }
    if (label.ends_with("normal")) {
      range.set_distribution(label == "normal" ? Range::DISTRIBUTION_NORMAL
                                               : Range::DISTRIBUTION_LOG_NORMAL);
      range.set_mu(RealAt("mu", 0));
      range.set_sigma(RealAt("sigma", 1));
    } else if (label == "beta") {
      range.set_distribution(Range::DISTRIBUTION_BETA);
      range.set_a(RealAt("a", 1));
      range.set_b(RealAt("b", 1));
    } else {
      range.set_min(Min());
      range.set_max(Max());
      // W&B draws integers only between ends that are written in digits, which 1e2 is not.
      const bool whole = rule_ == nullptr ? ParseInteger(node_.Find("min")->text) &&
                                                ParseInteger(node_.Find("max")->text)
                                          : rule_->kind != RuleKind::kReal;
      const bool integers = label == "int_uniform" || (label.empty() && whole);
      range.set_distribution(integers ? Range::DISTRIBUTION_INT_UNIFORM
                                      : Range::DISTRIBUTION_UNIFORM);
      if (Includes(label, "log_")) SetLogBounds(label, range);
    }
    return parameter;
  }

  // Returns the name of the entry's distribution, which is empty if it has none.
  std::string_view Distribution() const {
    const YamlNode* distribution = node_.Find("distribution");
    if (distribution == nullptr) return {};
    distribution->OneOf({"uniform", "int_uniform", "log_uniform_values", "constant", "categorical",
                         "categorical_w_probabilities", "log_uniform", "inv_log_uniform",
                         "inv_log_uniform_values", "normal", "log_normal", "beta", "q_uniform",
                         "q_log_uniform", "q_log_uniform_values", "q_normal", "q_log_normal",
                         "q_beta"});
    return distribution->text;
  }

  v1::Parameter LongForm() {
    const std::string_view label = Distribution();
    node_.ExpectKeys({"values", "value", "min", "max", "step", "distribution", "q", "mu", "sigma",
                      "a", "b", "probabilities", "when"});
    const YamlNode* value = node_.Find("value");
    const YamlNode* values = node_.Find("values");
    const YamlNode* probabilities = node_.Find("probabilities");
    const bool stepped = node_.Find("step") != nullptr;
    const Index keys = std::ssize(node_.children) - (label.empty() ? 0 : 1) -
                       (node_.Find("when") == nullptr ? 0 : 1);
    if (keys == 0 && label.empty())
      throw node_.Refusal(Quoted(name_), " needs 'values', a 'value', or a 'min' and a 'max'");
    const bool listed = label.starts_with("categorical");

    if (value != nullptr && keys == 1 && (label.empty() || label == "constant"))
      return Listed({value, 1});
    if (values != nullptr && keys == (probabilities == nullptr ? 1 : 2) &&
        (label.empty() || listed)) {
      v1::Parameter parameter = Listed(values->Entries());
      if (probabilities == nullptr) return parameter;
      for (const YamlNode& chance : probabilities->Entries())
        parameter.add_probabilities(chance.Real());
      return parameter;
    }
    if (value == nullptr && values == nullptr && probabilities == nullptr) {
      if (stepped && label.empty()) return Stepped("step", /*include_max=*/true);
      if (!stepped && !listed && label != "constant") return Drawn(label);
    }
    throw node_.Refusal(Quoted(name_), " mixes forms; use one of {value}, {values}, ",
                        "{min, max, step} and {min, max, distribution}");
  }

  const YamlNode& node_;
  std::string name_;
  const ParameterRule* rule_;  // Null for a program.
  bool grid_;
  std::vector<std::string>& notes_;
};

}  // namespace

void ReadParameters(const YamlNode& node, v1::Spec& spec, std::vector<std::string>& notes,
                    const std::string& prefix) {
  if (node.kind == YamlNode::Kind::kNull) return;
  if (node.kind != YamlNode::Kind::kMap) {
    throw node.Refusal("'parameters' must be indented lines of the form 'neurons: [16, 32]'");
  }
  for (const YamlNode& child : node.children) {
    const std::string name = prefix + child.key;
    if (const YamlNode* nested = child.Find("parameters"); nested != nullptr && IsProgram(spec)) {
      child.ExpectKeys({"parameters", "when"});
      spec.mutable_program()->add_groups(name);
      ReadParameters(*nested, spec, notes, name + ".");
    } else {
      *spec.add_parameters() = EntryReader(child, name, spec, notes).Read();
    }
  }
}

v1::Value ReadValue(const YamlNode& node, const std::string& name, const v1::Spec& spec) {
  std::vector<std::string> no_notes;
  try {
    return EntryReader(node, name, spec, no_notes).CheckedValue(node);
  } catch (const SpecError& error) {
    throw node.Refusal(error.what());
  }
}

}  // namespace trawl::ingest
