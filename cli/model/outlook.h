#pragma once

#include <span>
#include <string>
#include <vector>

#include "cli/model/intervals.h"

namespace trawl::cli {

// Each is [horizon].
struct Band {
  std::vector<double> low;
  std::vector<double> high;
};

// One window's forecast as the user gets it, rounded to the digits that are known.
struct Outlook {
  std::vector<double> values;  // [horizon]
  std::vector<Band> bands;     // [levels]
};

// The intervals that are wanted around forecasts.
struct Levels {
  std::span<const double> percents;
  const Calibration* calibration = nullptr;  // May be null if there are no percents.
};

Outlook OutlookOf(const Dataset& rows, const Forecasts& forecasts, Index window, Levels levels);

// What follows the last row of each series, so that a window is also a series' place. Throws as
// Infer does.
Forecasts ForecastNext(const TrainedModel& model, const Dataset& rows);

// What the user should know about series that got no ordinary forecast from those.
std::vector<std::string> NotesOn(const TrainedModel& model, const Dataset& rows,
                                 const Forecasts& next);

}  // namespace trawl::cli
