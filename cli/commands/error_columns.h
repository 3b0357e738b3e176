#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "cli/model/backtest.h"
#include "cli/report/csv.h"
#include "common/base/error.h"

namespace trawl::cli {

// The last columns of a CSV file of errors: a model's, and then the baseline's, by some measures.
// Titles and cells each start with a comma and end the line.
struct ErrorColumns {
  std::string Titles() const {
    std::string titles;
    for (const char* prefix : {"", "baseline_"}) {
      for (const std::string_view measure : measures) titles += Concat(",", prefix, measure);
    }
    return titles + '\n';
  }

  std::string Cells(const Comparison& errors) const {
    std::string cells;
    for (const std::string_view measure : measures)
      cells += "," + NumberCell(errors.model(measure));
    for (const std::string_view measure : measures)
      cells += "," + NumberCell(errors.baseline(measure));
    return cells + '\n';
  }

  std::vector<std::string_view> measures{"rmse", "mae", "mase", "wape"};
};

}  // namespace trawl::cli
