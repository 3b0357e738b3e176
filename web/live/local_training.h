#pragma once

#include <future>
#include <map>
#include <mutex>
#include <string>
#include <utility>

#include "web/live/coordinator_link.h"

namespace trawl::web {

// Trains local sweeps in the background, as `trawl resume --train` does. Any thread may call it.
// Destroying it waits for the training to end, which an interruption brings about.
class LocalTraining {
 public:
  explicit LocalTraining(SessionOptions options) : options_(std::move(options)) {}

  // Does nothing if it is training that sweep already.
  void Start(const std::string& sweep);

  // Why the last training of a sweep failed. It is empty if none has.
  std::string FailureOf(const std::string& sweep);

 private:
  SessionOptions options_;
  std::mutex mutex_;
  // Each training ends with its failure's message, if any. Guarded by `mutex_`.
  std::map<std::string, std::shared_future<std::string>> trainings_;
};

}  // namespace trawl::web
