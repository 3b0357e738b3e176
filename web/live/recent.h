#pragma once

#include <algorithm>
#include <list>
#include <memory>
#include <mutex>
#include <string>
#include <utility>

namespace trawl::web {

// Keeps the few values that were used last. Any thread may call it.
template <typename Value>
class Recent {
 public:
  // Returns the value of that key, which `make` returns if it is not kept. Values are made one at a
  // time.
  std::shared_ptr<Value> Get(const std::string& key, const auto& make) {
    const std::scoped_lock lock(mutex_);
    const auto found = std::ranges::find(entries_, key, &Entry::first);
    if (found == entries_.end()) {
      entries_.emplace_front(key, make());
    } else {
      entries_.splice(entries_.begin(), entries_, found);
    }
    if (entries_.size() > kMostKept) entries_.pop_back();
    return entries_.front().second;
  }

 private:
  using Entry = std::pair<std::string, std::shared_ptr<Value>>;

  static constexpr std::size_t kMostKept = 6;

  std::mutex mutex_;
  std::list<Entry> entries_;  // The last to be used is first.
};

}  // namespace trawl::web
