#pragma once

#include <chrono>
#include <map>
#include <memory>
#include <mutex>
#include <string>

#include "worker/programs/program_process.h"

namespace trawl::worker {

// Starts the programs of a training process, and keeps a Resident for the launches that share a
// `preload_key`. Any thread may use it, but a resident ends with the thread that started it.
class Launcher {
 public:
  using TimePoint = std::chrono::steady_clock::time_point;

  // A resident is kept for this long after its last run.
  static constexpr Seconds kLongestIdle{5};

  std::unique_ptr<ProgramProcess> Start(const ProgramProcess::Launch& launch);

  // Ends the residents that are idle. Call it often.
  void EvictIdle(TimePoint now);

 private:
  struct Entry {
    std::shared_ptr<Resident> resident;
    TimePoint last_used;
  };

  std::shared_ptr<Resident> ResidentFor(const ProgramProcess::Launch& launch);

  std::mutex mutex_;
  std::map<std::string, Entry> entries_;
};

}  // namespace trawl::worker
