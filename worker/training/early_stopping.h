#pragma once

#include <string>
#include <utility>

#include "common/base/integers.h"
#include "worker/training/attachment.h"

namespace trawl {

// Keeps a run's best epoch by one metric, and says when `patience` epochs have not improved on it.
// With a patience of 0, it never says so.
class EarlyStopping {
 public:
  EarlyStopping(Index patience, std::string metric, bool maximize)
      : patience_(patience), metric_(std::move(metric)), maximize_(maximize) {}

  bool Improves(const Metrics& metrics) const {
    if (best_.metrics.empty()) return true;
    const double best = best_.metrics.at(metric_);
    return maximize_ ? metrics.at(metric_) > best : metrics.at(metric_) < best;
  }

  void Keep(Index epoch, Metrics metrics, std::string weights) {
    metrics[kBestEpoch] = static_cast<double>(epoch);
    best_ = {.metrics = std::move(metrics), .payload = std::move(weights)};
  }

  // Some epoch must have been kept.
  bool ShouldStopAfter(Index epoch) const {
    return patience_ > 0 && static_cast<double>(epoch - patience_) >= best_.metrics.at(kBestEpoch);
  }

  // The best epoch has "best_epoch" among its metrics, and its weights as the payload.
  const Attachment& best() const { return best_; }
  void Restore(Attachment best) { best_ = std::move(best); }

 private:
  static constexpr const char* kBestEpoch = "best_epoch";

  Index patience_;
  std::string metric_;
  bool maximize_;
  Attachment best_;
};

}  // namespace trawl
