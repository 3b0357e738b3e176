#pragma once

#include <cmath>
#include <unordered_map>
#include <vector>

#include "coordinator/search/hyperband.h"

namespace trawl::coordinator {

// Hyperband for runs with patience, whose trials are scored at their best epochs. It ranks the runs
// by their best scores so far, and never stops the run that has the best of all. From the first of
// Hyperband's rungs on, it also stops a run that is behind the best finished run and has levelled
// off.
class PatientHyperband final : public StoppingRule {
 public:
  // No run of the sweep may have more patience than `most_patience`.
  PatientHyperband(const v1::Spec& spec, Index most_patience);

  // These are all of the first 64 epochs, and epochs about 3% apart from there on.
  std::span<const Index> rungs() const override { return epochs_; }
  void Tell(Index run, Index epoch, double score) override;
  std::optional<Index> RungLost(Index run) const override;

 private:
  struct Curve {
    Index epochs = 0;
    Index best_epoch = 0;
    double best_score = HUGE_VAL;
    double worst_score_since = HUGE_VAL;

    // True if it has not improved in the later half of its epochs, and has stayed near its best.
    bool HasLevelledOff() const;
  };

  Hyperband ranks_;
  Index most_patience_;
  Index last_epoch_;
  std::vector<Index> epochs_;
  std::unordered_map<Index, Curve> curves_;  // By run.
  double best_score_ = HUGE_VAL;
  // A run that is still training may yet diverge, so only one that has finished sets the bar.
  double best_finished_score_ = HUGE_VAL;
};

}  // namespace trawl::coordinator
