#pragma once

#include <span>
#include <string>
#include <vector>

#include "cli/model/intervals.h"

namespace trawl::cli {

// One window's forecast as the user gets it, rounded to the digits that are known.
struct Outlook {
  std::vector<double> values;  // [horizon]
  std::vector<Band> bands;     // [levels]
};

// It has no band.
Outlook OutlookOf(const Forecasts& forecasts, Index window);

// Of what ForecastNext gave, with a band for each percentage.
Outlook OutlookOf(const Forecasts& next, Index series, const Intervals& intervals,
                  std::span<const double> percents);

// What the user should know about series that got no ordinary forecast from ForecastNext.
std::vector<std::string> NotesOn(const TrainedModel& model, const Dataset& rows,
                                 const Forecasts& next);

}  // namespace trawl::cli
