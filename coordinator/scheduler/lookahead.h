#pragma once

#include <optional>

#include "coordinator/scheduler/shares.h"

namespace trawl::coordinator {

// Decides, during one Sync, whether a worker whose slots are full gets further runs, which wait
// there for a slot. A run that is shorter than a round trip and a commit would otherwise leave its
// slot idle for most of the time, and have a commit to itself.
//
// Only the runs that the call itself completes show that a sweep's runs are so short, so nothing is
// remembered, and a worker that has begun to fail is granted nothing ahead. Where the estimate
// proves too low, the worker hands back the runs that wait.
class Lookahead {
 public:
  // A worker holds at most this much work for each slot, by the estimate.
  static constexpr Seconds kMostWork{0.05};
  // This bounds the size of a heartbeat, and the time that answering it takes.
  static constexpr Index kMostWaitingRuns = 128;

  // Call it before the request's reports are accepted. `worker` must outlive it.
  Lookahead(const Worker& worker, const v1::SyncRequest& request);

  // The sweep whose runs may be granted ahead, or null.
  Sweep* sweep() const { return sweep_; }
  // Returns the room in which the sweep's next run may wait, if it should be granted now.
  std::optional<Room> RoomForNext(const Shares& shares, const Fleet& fleet) const;

 private:
  Seconds Estimate(const Run& run) const;

  const Worker& worker_;
  Sweep* sweep_ = nullptr;
  // The number of runs that the request completes, and the sums of their work and their time.
  double completed_ = 0;
  double work_ = 0;
  Seconds time_{0};
};

}  // namespace trawl::coordinator
