#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "cli/readers/table/cells.h"
#include "cli/readers/table/dialect.h"
#include "cli/readers/table/layout.h"

namespace trawl::cli {

// Which of a table's columns say when a row was, and how.
struct TimeSource {
  enum class Kind : std::uint8_t {
    kStamps,
    kParts,    // The year, then the month, the day and so on.
    kPacked,   // 202403, 20240331, 202403311430.
    kYears,    // 2024, 2024.25.
    kSerials,  // A spreadsheet's days.
    kEpoch,
    kCounter,  // It orders the rows, but is on no calendar.
  };

  Kind kind = Kind::kStamps;
  // Apart from kParts, one column and perhaps another with the time of day.
  std::vector<std::size_t> columns;
  double milliseconds_per_unit = 1;  // For kEpoch.
};

// It picks none of the `taken` columns by itself. Throws BadInput if the dialect names one that
// holds no times.
std::optional<TimeSource> FindTimeSource(const Layout& layout, const Dialect& dialect,
                                         std::span<const std::size_t> taken,
                                         const Remarks& remarks);

// The time that such a number stands for.
std::optional<Index> Unpack(double packed);

}  // namespace trawl::cli
