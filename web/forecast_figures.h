#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "client/predict/backtest.h"
#include "client/predict/prediction.h"
#include "ingest/calendar/dates.h"
#include "web/json_text.h"

namespace trawl::web {

// What follows the last row of each series.
struct ComingForecast {
  static constexpr double kLevel = 80;  // The band's level, in percent.

  // The model made the forecast from its own data set.
  std::shared_ptr<const client::TrainedModel> model;
  std::vector<client::Prediction> predictions;  // [series] Each has one band, or none.
  std::vector<std::string> remarks;  // Sentences on where it comes from, and on what it lacks.
};

// The plots of a forecast's series: a trial's back-test, and the coming values.
class ForecastFigures {
 public:
  static constexpr Index kMostListed = 50'000;

  // Runs the back-test of `scored`, and throws as that does.
  ForecastFigures(std::shared_ptr<const client::TrainedModel> scored, ComingForecast coming);

  // The list of series and the errors by step, as a Forecast of page/data.ts.
  Json Summary() const;
  // One listed series' plots, as a SeriesPlots. Throws NotFound if there is no such place.
  std::string SeriesJson(Index place) const;

  // The places of the listed series: the one that the page opens on, and then those with the
  // largest and the smallest errors in turn.
  std::vector<Index> PlacesByInterest() const;

 private:
  // A refit may have other series than the sweep, so either place may be absent.
  struct Series {
    std::string name;
    std::optional<Index> scored;  // Its place among the groups of each model.
    std::optional<Index> coming;
    std::optional<double> error;
    std::optional<double> baseline_error;
    bool modelled = true;
  };

  Index OpeningPlace() const;
  Index RowsWanted(Index for_few_series, Index for_many) const;
  Json BacktestJson(Index series) const;
  Json ComingJson(Index series) const;

  std::shared_ptr<const client::TrainedModel> scored_;
  client::Backtest backtest_;
  ingest::DatasetTimes scored_times_;
  ComingForecast coming_;
  std::vector<Group> coming_groups_;
  ingest::DatasetTimes coming_times_;
  std::vector<std::string> next_times_;  // [series][horizon], or empty if the data has no times.
  std::vector<Series> listed_;
  Index all_series_ = 0;
};

}  // namespace trawl::web
