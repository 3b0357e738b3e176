#include "client/view/ranking.h"

namespace trawl::client {

Ranking::Ranking(const v1::Sweep& sweep)
    : all_equal_(sweep.tied() || sweep.metric().name().empty()) {}

std::optional<std::string> Ranking::Add(const v1::Trial& trial) {
  if (trial.state() != v1::TRIAL_STATE_COMPLETED || !runs_.insert(trial.run()).second)
    return std::nullopt;
  return all_equal_ ? "=" : std::to_string(runs_.size());
}

}  // namespace trawl::client
