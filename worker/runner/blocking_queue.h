#pragma once

#include <condition_variable>
#include <deque>
#include <mutex>
#include <optional>
#include <stop_token>
#include <utility>

#include "worker/training/clock.h"

namespace trawl::worker {

// A queue between threads. Posting never waits.
template <typename T>
class BlockingQueue {
 public:
  void Post(T item) {
    {
      const std::scoped_lock lock(mutex_);
      items_.push_back(std::move(item));
    }
    posted_.notify_one();
  }

  // Returns the oldest item, or nothing if a request to stop or the deadline finds the queue empty.
  std::optional<T> Take(const std::stop_token& stop,
                        std::optional<Clock::time_point> deadline = std::nullopt) {
    std::unique_lock lock(mutex_);
    const auto has_item = [&] { return !items_.empty(); };
    // time_point::max() cannot stand for no deadline, since it overflows in libstdc++.
    if (deadline ? !posted_.wait_until(lock, stop, *deadline, has_item)
                 : !posted_.wait(lock, stop, has_item)) {
      return std::nullopt;
    }
    std::optional<T> item = std::move(items_.front());
    items_.pop_front();
    return item;
  }

  // Returns the oldest item if there is one and it passes `test`. It does not wait.
  std::optional<T> TakeIf(const auto& test) {
    const std::scoped_lock lock(mutex_);
    if (items_.empty() || !test(items_.front())) return std::nullopt;
    std::optional<T> item = std::move(items_.front());
    items_.pop_front();
    return item;
  }

  // Empties the queue without waiting.
  std::deque<T> TakeAll() {
    const std::scoped_lock lock(mutex_);
    return std::exchange(items_, {});
  }

 private:
  std::mutex mutex_;
  std::condition_variable_any posted_;
  std::deque<T> items_;
};

}  // namespace trawl::worker
