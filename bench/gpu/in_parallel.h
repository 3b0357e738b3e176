#pragma once

#include <atomic>
#include <functional>
#include <future>
#include <vector>

#include "common/base/integers.h"

namespace trawl::bench {

// Calls job(0) to job(jobs - 1) on `threads` threads, each of which takes the next job when it is
// free. It returns when all threads have ended, and throws if any job did.
inline void InParallel(Index jobs, Index threads, const std::function<void(Index)>& job) {
  std::atomic<Index> next = 0;
  const auto take_jobs = [&] {
    for (Index taken = next++; taken < jobs; taken = next++) job(taken);
  };
  std::vector<std::future<void>> running(threads);
  for (std::future<void>& thread : running) thread = std::async(std::launch::async, take_jobs);
  for (std::future<void>& thread : running) thread.get();
}

}  // namespace trawl::bench
