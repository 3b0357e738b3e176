#pragma once

#include <map>
#include <set>
#include <unordered_map>
#include <utility>
#include <vector>

#include "coordinator/search/stopping_rule.h"

namespace trawl::coordinator {

// Asynchronous successive halving: a run may go on while it is among the best floor(n / eta) + 1 of
// the n that have reached the last rung that it passed. No run waits for another, and a call takes
// time in proportion to the logarithm of their number.
class Hyperband final : public StoppingRule {
 public:
  explicit Hyperband(const v1::Spec& spec);

  std::span<const Index> rungs() const override { return epochs_; }
  void Tell(Index run, Index epoch, double score) override;
  std::optional<Index> RungLost(Index run) const override;

 private:
  struct Rung {
    std::multiset<double> leaders;
    std::multiset<double> others;
  };

  double eta_;
  std::vector<Index> epochs_;
  std::map<Index, Rung> rungs_;
  std::unordered_map<Index, std::pair<Index, double>> latest_;  // Each run's last rung and score.
};

}  // namespace trawl::coordinator
