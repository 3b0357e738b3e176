#include "common/spec/program.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <map>
#include <nlohmann/json.hpp>
#include <set>
#include <string_view>

#include "common/base/text.h"
#include "common/os/bundle.h"
#include "common/spec/spec.h"
#include "common/spec/values.h"

namespace trawl {
namespace {

using Json = nlohmann::json;

constexpr std::string_view kVariable = "${envvar:";
constexpr auto kMacros = std::to_array<std::string_view>(
    {"${env}", "${interpreter}", "${program}", "${args}", "${args_no_hyphens}",
     "${args_no_boolean_flags}", "${args_no_equals}", "${args_append_hydra}",
     "${args_override_hydra}", "${args_json}", "${args_json_file}"});

// What str() gives, or for `inner` values, repr().
std::string AsPython(const Json& value, bool inner = false) {
  if (value.is_null()) return "None";
  if (value.is_boolean()) return value.get<bool>() ? "True" : "False";
  if (value.is_number()) return value.dump();
  if (value.is_string()) {
    const auto& text = value.get_ref<const std::string&>();
    if (!inner) return text;
    const bool plain = text.find_first_of("'\\") == std::string::npos && Printable(text) == text;
    return plain ? Concat("'", text, "'") : value.dump();
  }
  std::string entries;
  for (const auto& [key, entry] : value.items()) {
    entries += Concat(entries.empty() ? "" : ", ",
                      value.is_object() ? AsPython(key, true) + ": " : "", AsPython(entry, true));
  }
  return value.is_object() ? Concat("{", entries, "}") : Concat("[", entries, "]");
}

Json Nested(const v1::Program& program, const v1::Point& point) {
  Json root = Json::object();
  for (const auto& [name, value] : point.values()) {
    Json* parent = &root;
    std::size_t start = 0;
    for (std::size_t dot = name.find('.'); dot != std::string::npos;
         dot = name.find('.', dot + 1)) {
      if (std::ranges::count(program.groups(), name.substr(0, dot)) == 0) continue;
      parent = &(*parent)[name.substr(start, dot - start)];
      start = dot + 1;
    }
    (*parent)[name.substr(start)] = ToJson(value);
  }
  return root;
}

std::string WithVariables(std::string word, const Surroundings& surroundings) {
  for (std::size_t at = word.find(kVariable); at != std::string::npos;
       at = word.find(kVariable, at)) {
    const std::size_t name = at + kVariable.size();
    const std::size_t end = word.find('}', name);
    if (end == std::string::npos) break;
    const std::string value = surroundings.variable(word.substr(name, end - name));
    word.replace(at, end + 1 - at, value);
    at += value.size();
  }
  return word;
}

void CheckValues(const v1::Parameter& parameter) {
  const auto refuse = [&](const auto&... problem) {
    return SpecError("parameters." + parameter.name(),
                     Concat(Quoted(parameter.name()), " ", problem...));
  };
  if (parameter.name().empty() || Printable(parameter.name()) != parameter.name())
    throw refuse("is no name for a parameter");
  std::set<std::string> seen;
  for (const v1::Value& value : parameter.choices().values()) {
    // What does not survive this could be neither stored nor passed.
    const std::string text = ToJson(value).dump();
    constexpr std::size_t kLongest = 10'000;
    if (std::max(text.size(), value.ByteSizeLong()) > kLongest || !Json::accept(text) ||
        value.text().find('\0') != std::string::npos) {
      throw refuse("has a value that is malformed, or over ", FormatBytes(kLongest), " long");
    }
    if (!seen.insert(text).second)
      throw refuse("lists ", Quoted(FormatValue(value)), " twice; remove one");
  }
}

void CheckCommand(const v1::Program& program) {
  if (program.command().empty()) throw SpecError("command", "'command' has no arguments");
  for (const std::string& word : program.command()) {
    const bool macro =
        word.starts_with("${") && word.find('}') == word.size() - 1 && !word.starts_with(kVariable);
    if (macro && std::ranges::count(kMacros, word) == 0) {
      throw SpecError("command",
                      Concat("unknown macro ", Quoted(word), "; ", Suggest(word, kMacros)));
    }
    if (word == "${program}" && program.path().empty())
      throw SpecError("command", "${program} needs a 'program'");
    if (word.find('\0') != std::string::npos)
      throw SpecError("command", "an argument cannot hold a zero byte");
  }
}

}  // namespace

void CheckProgram(const v1::Spec& spec) {
  const v1::Program& program = spec.program();
  if (spec.engine() != v1::ENGINE_UNSPECIFIED)
    throw SpecError("engine", "a program has no 'engine'; remove it");
  CheckCommand(program);
  for (const v1::Parameter& parameter : spec.parameters()) {
    if (std::ranges::count(program.groups(), parameter.name()) > 0) {
      throw SpecError("parameters",
                      Concat(Quoted(parameter.name()), " is both a parameter and a group of them"));
    }
    CheckValues(parameter);
  }
  for (const std::string& pattern : program.outputs()) {
    if (StaysInside(pattern)) continue;
    throw SpecError("outputs",
                    Concat(Quoted(pattern), " is outside the folder that the program runs in"));
  }
  if (!std::isfinite(program.timeout_seconds()) || program.timeout_seconds() < 0) {
    throw SpecError("timeout", "'timeout' must be above 0");
  }
  if (program.cores() < 0 || program.cores() > 4096)
    throw SpecError("cores", "'cores' must be from 1 to 4,096");
  constexpr double kLeastShare = 0.01;
  const double gpus = program.gpus();
  const bool is_share = gpus >= kLeastShare && gpus < 1;
  const bool is_count = gpus >= 0 && gpus <= 64 && gpus == std::floor(gpus);
  if (!is_share && !is_count) {
    throw SpecError(
        "gpus", "'gpus' must be a whole number up to 64, or a share of one card from 0.01 to 1");
  }
}

std::string ArgumentsJson(const v1::Program& program, const v1::Point& point) {
  return Nested(program, point).dump();
}

std::vector<std::string> ExpandCommand(const v1::Program& program, const v1::Point& point,
                                       const Surroundings& surroundings) {
  const Json values = Nested(program, point);
  std::map<std::string_view, std::vector<std::string>> macros{
      {"${env}", {"/usr/bin/env"}},
      {"${interpreter}", {surroundings.interpreter}},
      {"${program}", {program.path()}},
      {"${args_json}", {values.dump()}},
      {"${args_json_file}", {surroundings.json_file}}};
  for (const auto& [name, value] : values.items()) {
    const std::string setting = Concat(name, "=", AsPython(value));
    macros["${args}"].push_back("--" + setting);
    macros["${args_no_hyphens}"].push_back(setting);
    macros["${args_append_hydra}"].push_back("+" + setting);
    macros["${args_override_hydra}"].push_back("++" + setting);
    macros["${args_no_equals}"].push_back("--" + name);
    macros["${args_no_equals}"].push_back(AsPython(value));
    if (!value.is_boolean() || value.get<bool>()) {
      macros["${args_no_boolean_flags}"].push_back("--" + (value.is_boolean() ? name : setting));
    }
  }

  std::vector<std::string> arguments;
  for (const std::string& word : program.command()) {
    if (std::ranges::count(kMacros, word) > 0) {
      std::ranges::copy(macros[word], std::back_inserter(arguments));
    } else {
      arguments.push_back(WithVariables(word, surroundings));
    }
  }
  return arguments;
}

}  // namespace trawl
