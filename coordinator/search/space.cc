#include "coordinator/search/space.h"

#include <algorithm>
#include <utility>

#include "common/spec/conditions.h"
#include "common/spec/start_points.h"
#include "common/surrogate/distributions.h"

namespace trawl::coordinator {

Space::Space(v1::Spec spec) : spec_(std::move(spec)), tree_(spec_) {}

bool Space::has_conditions() const {
  return std::ranges::any_of(parameters(), [](const auto* p) { return !p->conditions().empty(); });
}

bool Space::has_probabilities() const {
  return std::ranges::any_of(parameters(),
                             [](const auto* p) { return !p->probabilities().empty(); });
}

std::optional<Index> Space::size() const {
  return has_probabilities() ? std::nullopt : tree_.size();
}

v1::Point Space::Draw(const Random& random, Index draw) const {
  v1::Point point;
  for (const v1::Parameter* parameter : parameters()) {
    if (!AppliesTo(*parameter, point)) continue;
    (*point.mutable_values())[parameter->name()] =
        ValueAt(*parameter, random.Fork(parameter->name()).Uniform(draw));
  }
  return point;
}

v1::Point Space::DrawAvoiding(const TriedPoints& tried, const Random& random, Index draw) const {
  constexpr Index kAttempts = 20;
  v1::Point point = Draw(random, draw);
  for (Index attempt = 0; attempt < kAttempts && tried.contains(Fingerprint(point)); ++attempt)
    point = Draw(random.Fork(attempt), draw);
  return point;
}

}  // namespace trawl::coordinator
