#pragma once

#include <optional>
#include <set>
#include <string>

#include "common/base/integers.h"
#include "trawl/v1/sweep.pb.h"

namespace trawl::client {

// Ranks a sweep's runs by their best trials, as every table of results does.
class Ranking {
 public:
  explicit Ranking(const v1::Sweep& sweep);

  // Takes the trials best first. The best completed trial of a run gets the run's rank, which is
  // "=" if no trial ranks above another. Any other trial gets nothing.
  std::optional<std::string> Add(const v1::Trial& trial);

  // How many runs have been ranked.
  Index runs() const { return std::ssize(runs_); }

 private:
  bool all_equal_;
  std::set<Index> runs_;
};

}  // namespace trawl::client
