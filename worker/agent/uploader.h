#pragma once

#include <functional>
#include <mutex>
#include <optional>
#include <thread>

#include "common/base/random.h"
#include "worker/agent/coordinator_link.h"
#include "worker/runner/blocking_queue.h"

namespace trawl::worker {

struct UploadProgress {
  std::optional<LeaseKey> lease;  // The lease whose upload is under way.
  Index uploaded_bytes = 0;
  Index upload_bytes = 0;
  // When bytes last got through. The clock's zero cannot stand for never, since it is the machine's
  // start, which may be a moment ago.
  Clock::time_point progressed_at = Clock::time_point::min();
};

// Sends large checkpoints and weights on a thread of its own, so that they never hold up a
// heartbeat. An upload that breaks off goes on from where it was when the coordinator is back.
class Uploader {
 public:
  static constexpr double kLeastPartBytes = 32e3;

  // The listener is called on the uploader's thread when an upload has ended.
  using Listener = std::function<void(Upload, bool stored)>;

  Uploader(CoordinatorLink& coordinator, Random jitter, Listener listener);

  // Gives up if the coordinator refuses the upload, or answers and yet takes no more of it. It then
  // pauses before it says so. The last upload must have ended.
  void Send(Upload upload);
  // Makes the upload that was last sent end soon, as a failure.
  void Abandon() { upload_stop_.request_stop(); }
  // Abandons every upload.
  void Stop() { thread_.request_stop(); }

  UploadProgress progress() const;

 private:
  struct QueuedUpload {
    Upload upload;
    std::stop_source stop;
  };

  void UploadAll(const std::stop_token& ending);
  void UploadThroughBreaks(const Upload& upload, const std::stop_token& stop);
  void UploadFrom(const Upload& upload, Index offset, const std::stop_token& stop);

  CoordinatorLink& coordinator_;
  const Random jitter_;
  const Listener listener_;
  BlockingQueue<QueuedUpload> uploads_;
  std::stop_source upload_stop_;                            // Only the caller's thread uses it.
  Index part_bytes_ = static_cast<Index>(kLeastPartBytes);  // Only the uploader's thread uses it.
  mutable std::mutex mutex_;
  UploadProgress progress_;
  std::jthread thread_{std::bind_front(&Uploader::UploadAll, this)};
};

}  // namespace trawl::worker
