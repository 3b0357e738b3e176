#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <unordered_map>
#include <unordered_set>
#include <utility>
#include <vector>

#include "common/surrogate/encoding.h"
#include "trawl/v1/sweep.pb.h"

namespace trawl::client {

// How much each parameter that varies has to do with a sweep's metric.
struct Importance {
  struct Share {
    std::string parameter;
    double importance = 0;
  };

  // The largest is first, and they add up to 1. There are none if the trials allow no answer.
  std::vector<Share> shares;
  // A Printable sentence that says what the shares are shares of, or why there are none.
  std::string summary;
  // The trials that had a result to go by.
  Index trials = 0;
  // The part of the metric's variance that the parameters predict in a trial that is held out.
  double explained = 0;
};

// Fits a Gaussian process to a sweep's trials, and divides the variance of its predictions over the
// spec's space among the parameters, as Shapley effects. It keeps a bounded sample of the trials,
// so its time is bounded too. The answer does not depend on the order in which they are added.
class ImportanceEstimator {
 public:
  explicit ImportanceEstimator(const v1::Spec& spec);

  // It needs all of a sweep's trials, and not only the best.
  void Add(const v1::Trial& trial);
  // If the sweep prunes runs, it should be given every epoch too, after the trials. It then
  // estimates how each pruned trial would have ended, where it would otherwise count as the worst.
  void AddEpoch(const v1::Epoch& epoch);
  Importance Estimate() const;

 private:
  struct Result {
    Place place;
    double score = 0;  // Infinite if the trial diverged or was pruned.
    Index run = 0;
    Index epochs = 0;  // It is 0 for a program.
    bool pruned = false;
  };

  // For each rung and each count of epochs, how the score of a completed trial typically differs
  // from its run's at that rung.
  std::map<std::pair<Index, Index>, double> TypicalChanges() const;

  v1::Metric metric_;
  bool is_program_;
  std::vector<Index> rungs_;
  Encoding encoding_;
  Index trials_ = 0;
  std::map<std::uint64_t, Result> sample_;  // It has the trials whose ids have the lowest hashes.
  std::unordered_set<Index> scored_runs_;
  // The score at each rung, for each run that has had a trial in the sample.
  std::unordered_map<Index, std::map<Index, double>> rung_scores_;
};

}  // namespace trawl::client
