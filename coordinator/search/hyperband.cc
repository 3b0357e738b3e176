#include "coordinator/search/hyperband.h"

#include <iterator>

#include "common/spec/search.h"

namespace trawl::coordinator {

Hyperband::Hyperband(const v1::Spec& spec) : eta_(spec.hyperband().eta()), epochs_(Rungs(spec)) {
  for (const Index epoch : epochs_) rungs_.try_emplace(epoch);
}

void Hyperband::Tell(Index run, Index epoch, double score) {
  if (!rungs_.contains(epoch) || epoch <= latest_[run].first) return;
  latest_[run] = {epoch, score};
  auto& [leaders, others] = rungs_.at(epoch);
  leaders.insert(score);
  others.insert(leaders.extract(std::prev(leaders.end())));
  const auto seen = static_cast<double>(leaders.size() + others.size());
  // W&B keeps this many, with the same rounding.
  const auto kept = static_cast<std::size_t>(1 / eta_ * seen) + 1;
  if (leaders.size() < kept) leaders.insert(others.extract(others.begin()));
}

std::optional<Index> Hyperband::RungLost(Index run) const {
  const auto found = latest_.find(run);
  if (found == latest_.end()) return std::nullopt;
  const auto [epoch, score] = found->second;
  return score > *rungs_.at(epoch).leaders.rbegin() ? std::optional(epoch) : std::nullopt;
}

}  // namespace trawl::coordinator
