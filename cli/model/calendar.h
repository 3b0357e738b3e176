#pragma once

#include <span>
#include <string>
#include <vector>

#include "common/dataset/dataset.h"

// Times are those of a Dataset: milliseconds from 1970, in the file's own time zone.
namespace trawl::cli {

// The `count` times that would follow in the rhythm of the latest: whole months, or a fixed step
// that skips the days and hours of the week that they skip. Holidays are not foreseen. Empty if
// `times` never advance.
std::vector<Index> NextTimes(std::span<const Index> times, Index count);

// [groups][count]: those that follow each series. One with too few rows to show a rhythm takes that
// of the longest. Empty if the data has no times, or if they never advance.
std::vector<Index> NextTimes(const Dataset& dataset, Index count);

// Writes times as ISO 8601, down to the finest unit that any of `times` needs.
class TimeFormat {
 public:
  explicit TimeFormat(std::span<const Index> times);

  // "2024-03-31", "2024-03-31 14:30:00" or "2024-03-31 14:30:00.250".
  std::string operator()(Index time) const;

 private:
  bool has_clock_ = false;
  bool has_fraction_ = false;
};

}  // namespace trawl::cli
