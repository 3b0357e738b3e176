#pragma once

#include <map>
#include <optional>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include "common/base/integers.h"
#include "trawl/v1/sweep.pb.h"

// What a report says in words.
namespace trawl::client {

// Sums up a trial in a sentence. That of a completed model ends in DescribeVerdict's words.
std::string Headline(const v1::Sweep& sweep, const v1::Trial& trial);

// Sentences on what a trial's score stands for, if that is more than one training on one series.
std::vector<std::string> DescribeScope(const v1::Sweep& sweep, const v1::Trial& trial);

// Finds the runs whose score is exactly the winner's, which the ranks put in an arbitrary order.
class SharedLead {
 public:
  explicit SharedLead(v1::Sweep sweep) : sweep_(std::move(sweep)) {}

  void Add(const v1::Trial& trial);

  // A sentence that counts them. It is empty if there are none, or if all the trials are tied.
  std::string Describe() const;

 private:
  v1::Sweep sweep_;
  std::set<Index> runs_;
};

// Finds the parameters whose best value is at an end of their range, which could go further.
class EdgeHints {
 public:
  explicit EdgeHints(v1::Sweep sweep) : sweep_(std::move(sweep)) {}

  // Takes all of the sweep's trials, best first.
  void Add(const v1::Trial& trial);

  // A sentence for each such parameter. There is none unless enough trials have ended, the winner
  // beats any baseline, and it is clearly ahead of every trial that is further from that end.
  std::vector<std::string> Describe(const v1::Spec& spec) const;

 private:
  struct Tried {
    bool judged = false;  // A trial with the value has completed, diverged or been pruned.
    std::optional<double> best_score;
  };
  using Values = std::map<double, Tried>;

  bool HasEvidence() const;
  bool IsSpent(const std::string& name, bool downwards) const;
  bool CanGrow(const std::string& name, const Values& values, bool downwards) const;
  bool IsClearlyAhead(const Values& values, Index fringe, bool at_bottom) const;

  v1::Sweep sweep_;
  std::map<std::string, Values> values_;  // By parameter.
};

}  // namespace trawl::client
