#pragma once

#include <cstdint>
#include <map>
#include <string>

#include "common/scoring/measures.h"

namespace trawl::worker {

// What one line from a program gives to names, in one of the ways that a program can report.
struct MetricLine {
  // A run's epochs come from the last of these in which it has given the sweep's metric. Stored
  // checkpoints hold these numbers.
  enum class Source : std::uint8_t {
    kLabelled,  // Printed as `name: value`, or in a Python dictionary.
    kSummary,   // Under "_summary" in the metrics file.
    kAssigned,  // Printed as `name=value`, or in JSON.
    kLogged,    // In the metrics file.
  };

  Source source = Source::kAssigned;
  // No name is in both of these. The numbers need not be finite.
  Metrics numbers;
  std::map<std::string, std::string> unreadable;  // The text of each value that is not one number.
  // True if a carriage return let other text replace it, as happens to a progress bar.
  bool overdrawn = false;
  // True if the next logged line belongs to the same epoch.
  bool uncommitted = false;

  bool empty() const { return numbers.empty() && unreadable.empty(); }
};

}  // namespace trawl::worker
