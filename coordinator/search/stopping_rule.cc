#include "coordinator/search/stopping_rule.h"

#include <algorithm>
#include <vector>

#include "common/spec/domain.h"
#include "common/spec/recipes.h"
#include "common/spec/search.h"
#include "coordinator/search/hyperband.h"
#include "coordinator/search/patient_hyperband.h"

namespace trawl::coordinator {
namespace {

// Returns the most patience of any of the sweep's runs, or 0 unless all are sure to have some.
Index MostPatience(const v1::Spec& spec) {
  const auto parameter = std::ranges::find(spec.parameters(), "patience", &v1::Parameter::name);
  if (IsProgram(spec) || parameter == spec.parameters().end() || !parameter->conditions().empty())
    return 0;
  std::vector<Index> patiences;
  v1::Point point;
  const Index size = DomainSize(*parameter).value_or(0);
  // A range ascends, so its two ends are enough.
  for (Index i = 0; i < size; i += parameter->has_range() ? std::max<Index>(size - 1, 1) : 1) {
    (*point.mutable_values())["patience"] = DomainValue(*parameter, i);
    patiences.push_back(PatienceOf(point));
  }
  for (const v1::Point& start : spec.start_with()) patiences.push_back(PatienceOf(start));
  return patiences.empty() || std::ranges::min(patiences) == 0 ? 0 : std::ranges::max(patiences);
}

}  // namespace

std::unique_ptr<StoppingRule> MakeStoppingRule(const v1::Spec& spec) {
  if (!spec.has_hyperband()) return std::make_unique<StoppingRule>();
  const Index patience = MostPatience(spec);
  if (patience > 0) return std::make_unique<PatientHyperband>(spec, patience);
  return std::make_unique<Hyperband>(spec);
}

}  // namespace trawl::coordinator
