#pragma once

#include <set>
#include <span>
#include <vector>

#include "common/base/text.h"
#include "trawl/v1/sweep.pb.h"

namespace trawl::client {

// True for a `random` or `bayes` search with an `ensemble` and a `max_duration`.
bool LimitsFinalTime(const v1::Spec& spec);

// A trial whose settings a final forecast may train again.
struct FinalCandidate {
  Index epochs = 0;           // How many proved best.
  Seconds epoch_time{};       // Starting a run takes as long as one more epoch.
  std::set<Index> shortcuts;  // The lower counts of epochs that it may be trained for instead.

  // The result has no shortcuts.
  static FinalCandidate Of(const v1::Trial& trial);
  Seconds Time(Index trained_epochs) const {
    return epoch_time * static_cast<double>(trained_epochs + 1);
  }
};

// Fits a final forecast into the time that its sweep's spec allows. The trials' own recorded times
// predict how long their settings take to train again, so nothing here guesses a machine's speed,
// and every command that looks at an ended sweep makes the same choice.
class FinalTime {
 public:
  // LimitsFinalTime must hold for the spec. `runs` has the time of each of the sweep's runs, which
  // shows how many of them trained at once.
  FinalTime(const v1::Spec& spec, std::span<const Seconds> runs);

  // Returns the epochs to train for each of the leading candidates that fit. As many as trained at
  // once are among them even if they do not fit, so the forecast may be late and is never empty.
  std::vector<Index> Fit(std::span<const FinalCandidate> candidates) const;

 private:
  Index CountNearlyFitting(std::span<const FinalCandidate> candidates) const;
  std::vector<Index> FittingEpochs(std::span<const FinalCandidate> members) const;
  Seconds Makespan(std::span<const FinalCandidate> members, std::span<const Index> epochs) const;

  Seconds limit_;
  Index slots_ = 1;
};

}  // namespace trawl::client
