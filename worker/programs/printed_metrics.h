#pragma once

#include <map>
#include <string>
#include <string_view>

#include "common/dataset/measures.h"

namespace trawl::worker {

// What one line of a program's output gives to names. No name is in both.
struct PrintedMetrics {
  Metrics numbers;                                // They need not be finite.
  std::map<std::string, std::string> unreadable;  // The text of each value that is not one number.

  bool empty() const { return numbers.empty() && unreadable.empty(); }
};

// Reads a JSON object, whose nested names are joined by dots, or else every `name=value` among the
// line's words. A value is read only if it has one meaning: "1,234" could be a thousand or about
// one.
PrintedMetrics ReadMetrics(std::string_view line);

}  // namespace trawl::worker
