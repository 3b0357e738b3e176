#pragma once

#include <chrono>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <utility>

#include "web/live/coordinator_link.h"
#include "web/trial_listing.h"

namespace trawl::web {

// The trials and curves of a sweep that a page follows. It asks the coordinator only for what has
// changed, and tells a page only what that page lacks. Any thread may call it.
class LiveSweep {
 public:
  explicit LiveSweep(std::string id) : id_(std::move(id)) {}

  // Brings itself up to date, and returns a ContentUpdate of page/data.ts for a page that has the
  // content of that revision. A new page has revision 0.
  CoordinatorLink::Answer Since(client::Client& client, Index revision);

  // Whether Since has listed the trials.
  bool listed();

  // The Importance of the trials that were last listed, which there must be. Estimating it does not
  // hold Since up.
  std::string EstimateImportance(const CoordinatorLink& link);

 private:
  using Clock = std::chrono::steady_clock;

  const std::string id_;
  std::mutex importance_mutex_;  // It guards the next two members, and is locked first.
  std::shared_ptr<const client::ImportanceEstimator> estimated_;
  std::string importance_;
  std::mutex mutex_;  // It guards all that follows.
  TrialListing listing_;
  Index listing_revision_ = 0;  // It is 0 until the trials have been listed.
  Clock::time_point rests_until_;
  std::optional<Curves> curves_;
};

}  // namespace trawl::web
