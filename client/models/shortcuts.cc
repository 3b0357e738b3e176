#include "client/models/shortcuts.h"

#include <algorithm>
#include <cmath>
#include <optional>

#include "client/view/words.h"

namespace trawl::client {

std::set<Index> FindShortcuts(std::span<const v1::Epoch> curve, Index best,
                              std::string_view ranked_by, const v1::Baseline* baseline) {
  // Normal errors that are this much larger lower an 80% interval's coverage by two points.
  constexpr double kMostLoss = 0.05;
  // A narrow lead over the baseline must not be lost either.
  constexpr double kMostShareOfLead = 0.25;
  const auto scored = std::ranges::find(curve, best, &v1::Epoch::epoch);
  if (scored == curve.end()) return {};
  const auto is_near = [&](const v1::Epoch& epoch, std::string_view metric) {
    const std::optional<double> own = FindMetric(epoch.metrics(), metric);
    const std::optional<double> full = FindMetric(scored->metrics(), metric);
    if (!own || !full) return false;
    double margin = kMostLoss * *full;
    if (const auto simple =
            baseline == nullptr ? std::nullopt : FindMetric(baseline->metrics(), metric))
      margin = std::min(margin, kMostShareOfLead * std::abs(*simple - *full));
    return std::abs(*own - *full) <= margin;
  };
  std::set<Index> shortcuts;
  for (const v1::Epoch& epoch : curve) {
    if (epoch.epoch() < best && is_near(epoch, ranked_by) && is_near(epoch, "val_mase"))
      shortcuts.insert(epoch.epoch());
  }
  return shortcuts;
}

}  // namespace trawl::client
