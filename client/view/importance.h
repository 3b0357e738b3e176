#pragma once

#include <cstdint>
#include <map>
#include <span>
#include <string>
#include <unordered_set>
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
  Importance Estimate() const;

 private:
  struct Result {
    Place place;
    double score = 0;  // Infinite if the trial diverged or was pruned.
    Index run = 0;
    bool pruned = false;
  };

  v1::Metric metric_;
  Encoding encoding_;
  Index trials_ = 0;
  std::map<std::uint64_t, Result> sample_;  // It has the trials whose ids have the lowest hashes.
  std::unordered_set<Index> scored_runs_;
};

// `spec` is the sweep's, which GetTrial returns.
Importance ImportanceOf(const v1::Spec& spec, std::span<const v1::Trial> trials);

}  // namespace trawl::client
