#pragma once

#include <memory>
#include <nlohmann/json_fwd.hpp>
#include <string>
#include <vector>

#include "cli/model/backtest.h"
#include "cli/model/outlook.h"

// The data of a report's plots of forecasts. page.js describes the JSON.
namespace trawl::cli {

// The place of the one series that a report plots: the last that the model was trained on, and if
// any has held-out windows, the last such.
Index ShownSeries(const TrainedModel& model);

// What follows the last row of the shown series.
struct ComingForecast {
  static constexpr double kLevel = 80;  // Of its band, in percent.

  std::shared_ptr<const TrainedModel> model;  // The one that made it, from its own data set.
  Index series = 0;
  Outlook outlook;                   // It has one band, or none.
  std::vector<std::string> remarks;  // Sentences on where it comes from, and on what it lacks.
};

// The shown series' newest windows, end to end, and the errors by step of all the series. Null if
// the back-test, which must be of the model's HeldOutPart, has no window.
nlohmann::json BacktestJson(const Backtest& backtest);

// The forecast, after the newest rows of its series.
nlohmann::json ComingJson(const ComingForecast& coming);

}  // namespace trawl::cli
