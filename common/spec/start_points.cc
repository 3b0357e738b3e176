#include "common/spec/start_points.h"

#include <algorithm>
#include <map>

#include "common/base/random.h"
#include "common/base/text.h"
#include "common/spec/conditions.h"
#include "common/spec/domain.h"
#include "common/spec/spec.h"

namespace trawl {
namespace {

constexpr Index kMostStartPoints = 1000;

template <typename... Parts>
SpecError StartRefusal(const Parts&... problem) {
  return {"start_with", Concat(problem...)};
}

// True if the point gives a parent a value that it never takes, and that no condition can name.
bool IsOutside(const v1::Spec& spec, const v1::Point& point, const std::string& parent) {
  return point.values().contains(parent) &&
         !DomainLookup(*FindParameter(spec, parent)).Find(point.values().at(parent));
}

void CheckValue(const v1::Spec& spec, const v1::Parameter& parameter, const v1::Point& point,
                Index number) {
  const std::string name = Quoted(parameter.name());
  if (!point.values().contains(parameter.name())) {
    if (IsPartOfPoint(spec, parameter) && AppliesTo(parameter, point))
      throw StartRefusal("start point ", number, " needs a value for ", name);
    return;
  }
  for (const v1::Condition& condition : parameter.conditions()) {
    if (Holds(condition, point) || IsOutside(spec, point, condition.parameter())) continue;
    throw StartRefusal("start point ", number, " has ", name, ", which applies only when ",
                       Describe(condition), "; remove it");
  }
}

}  // namespace

void CheckStartPoints(const v1::Spec& spec) {
  const Index count = spec.start_with_size();
  if (count > kMostStartPoints)
    throw StartRefusal("'start_with' may have up to ", FormatCount(kMostStartPoints, "point"));
  if (count > 0 && !spec.points().empty()) throw StartRefusal("a refit cannot have 'start_with'");
  if (spec.run_cap() > 0 && count > spec.run_cap()) {
    throw StartRefusal("'start_with' has ", count,
                       " points, and they count towards a 'run_cap' of ", spec.run_cap(),
                       "; raise it");
  }
  std::map<std::uint64_t, Index> numbers;
  for (const v1::Point& point : spec.start_with()) {
    const Index number = std::ssize(numbers) + 1;
    if (!IsProgram(spec) && point.values().contains("epochs")) {
      throw StartRefusal(
          "start point ", number,
          " has 'epochs' of its own, but every point is trained to the sweep's counts; "
          "remove it, or add it to 'epochs' under 'parameters'");
    }
    for (const v1::Parameter& parameter : spec.parameters())
      CheckValue(spec, parameter, point, number);
    if (const auto [twin, is_new] = numbers.try_emplace(Fingerprint(point), number); !is_new) {
      throw StartRefusal("start points ", twin->second, " and ", number,
                         " have the same values; remove one, or use 'repeats'");
    }
  }
}

Index CountStartPointsOutside(const v1::Spec& spec) {
  if (spec.start_with().empty()) return 0;
  std::map<std::string, DomainLookup> domains;
  for (const v1::Parameter& parameter : spec.parameters())
    domains.try_emplace(parameter.name(), parameter);
  const auto is_taken = [&](const auto& entry) {
    const auto domain = domains.find(entry.first);
    return domain != domains.end() && domain->second.Find(entry.second);
  };
  return std::ranges::count_if(spec.start_with(), [&](const v1::Point& point) {
    return !std::ranges::all_of(point.values(), is_taken);
  });
}

std::uint64_t Fingerprint(const v1::Point& point) {
  std::uint64_t sum = 0;
  for (const auto& [name, value] : point.values())
    sum += Random(0).Fork(name).Fork(value.SerializeAsString()).Bits(0);
  return sum;
}

}  // namespace trawl
