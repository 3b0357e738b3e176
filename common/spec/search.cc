#include "common/spec/search.h"

#include <cmath>
#include <map>
#include <set>

#include "common/base/text.h"
#include "common/spec/domain.h"
#include "common/spec/parameters.h"
#include "common/spec/point_tree.h"
#include "common/spec/start_points.h"

namespace trawl {
namespace {

// A double, because a product of sizes can overflow an integer.
double CountPoints(const v1::Spec& spec) {
  // Draws can follow probabilities only if they may repeat.
  const auto is_weighted = [&](const v1::Parameter& parameter) {
    return IsPartOfPoint(spec, parameter) && !parameter.probabilities().empty();
  };
  double points = std::max(spec.points_size(), 1) * PointTree(spec).count();
  if (spec.method() != v1::METHOD_GRID && std::ranges::any_of(spec.parameters(), is_weighted))
    points = HUGE_VAL;
  if (std::isfinite(points)) points += static_cast<double>(CountStartPointsOutside(spec));
  return spec.run_cap() > 0 ? std::min(points, static_cast<double>(spec.run_cap())) : points;
}

Index TrialRunsPerPoint(const v1::Spec& spec) { return TrialsPerRun(spec) * Repeats(spec); }

}  // namespace

std::vector<std::string> MethodNames() {
  std::vector<std::string> names;
  for (int method = 1; method <= v1::Method_MAX; ++method)
    names.push_back(Lowercase(v1::Method_Name(method).substr(std::size("METHOD"))));
  return names;
}

bool LearnsFromResults(const v1::Spec& spec) { return spec.method() == v1::METHOD_BAYES; }

bool IsPartOfPoint(const v1::Spec& spec, const v1::Parameter& parameter) {
  return IsProgram(spec) || parameter.name() != "epochs";
}

std::vector<Index> TrialEpochs(const v1::Spec& spec) {
  if (IsProgram(spec)) return {};
  const ParameterRule& rule = FindRule("epochs", Task::kForecast);
  const auto parameter = std::ranges::find(spec.parameters(), rule.name, &v1::Parameter::name);
  if (parameter == spec.parameters().end()) return {std::llround(rule.fallback)};
  std::vector<Index> epochs(DomainSize(*parameter).value_or(0));
  for (Index i = 0; i < std::ssize(epochs); ++i) {
    epochs[i] = std::llround(rule.Numbers(DomainValue(*parameter, i)).front());
  }
  std::ranges::sort(epochs);
  return epochs;
}

Index TrialsPerRun(const v1::Spec& spec) {
  return IsProgram(spec) ? 1 : std::ssize(TrialEpochs(spec));
}

std::optional<Index> TakeEpochs(v1::Point& point) {
  const auto found = point.values().find("epochs");
  if (found == point.values().end()) return std::nullopt;
  const double epochs = FindRule("epochs", Task::kForecast).Numbers(found->second).front();
  point.mutable_values()->erase("epochs");
  return std::llround(epochs);
}

double CountTrialRuns(const v1::Spec& spec) {
  return CountPoints(spec) * static_cast<double>(TrialRunsPerPoint(spec));
}

bool IsOpenEnded(const v1::Spec& spec) {
  return spec.method() != v1::METHOD_GRID && spec.run_cap() == 0 &&
         CountTrialRuns(spec) > kMostTrials;
}

Index PointCount(const v1::Spec& spec) {
  return IsOpenEnded(spec) ? std::max<Index>(kMostTrials / TrialRunsPerPoint(spec), 1)
                           : std::llround(CountPoints(spec));
}

std::vector<Index> Rungs(const v1::Spec& spec) {
  constexpr Index kMostRungs = 100;
  constexpr double kMostEpochs = 1e6;
  const v1::Hyperband& band = spec.hyperband();
  const bool upward = band.max_iter() <= 0;
  std::set<Index> rungs;
  // Each rung follows from the last before that is rounded down, as in W&B.
  auto epoch = static_cast<double>(upward ? band.min_iter() : band.max_iter());
  for (Index k = 0; k < (upward ? kMostRungs : std::min(band.s(), kMostRungs)); ++k) {
    if (!upward) epoch /= band.eta();
    if (epoch >= 1 && epoch <= kMostEpochs) rungs.insert(static_cast<Index>(epoch));
    if (upward) epoch *= band.eta();
  }
  return {rungs.begin(), rungs.end()};
}

std::vector<std::string> VaryingParameters(const v1::Spec& spec) {
  std::vector<std::string> names;
  for (const v1::Parameter& parameter : spec.parameters()) {
    const auto differs = [&](const v1::Point& start) {
      const auto found = start.values().find(parameter.name());
      return found != start.values().end() && !AreSame(found->second, DomainValue(parameter, 0));
    };
    if (DomainSize(parameter) != 1 || !parameter.conditions().empty() ||
        std::ranges::any_of(spec.start_with(), differs)) {
      names.push_back(parameter.name());
    }
  }
  std::set<std::string> only_in_starts;
  for (const v1::Point& start : spec.start_with()) {
    for (const auto& [name, value] : start.values()) only_in_starts.insert(name);
  }
  for (const v1::Parameter& parameter : spec.parameters()) only_in_starts.erase(parameter.name());
  names.insert(names.end(), only_in_starts.begin(), only_in_starts.end());
  std::map<std::string, std::set<std::string>> listed;
  for (const v1::Point& point : spec.points()) {
    for (const auto& [name, value] : point.values()) listed[name].insert(value.SerializeAsString());
  }
  for (const auto& [name, values] : listed) {
    if (values.size() > 1) names.push_back(name);
  }
  return names;
}

}  // namespace trawl
