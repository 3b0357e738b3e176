#include "web/forecast_figures.h"

#include <algorithm>
#include <cmath>
#include <functional>
#include <map>
#include <nlohmann/json.hpp>
#include <numeric>
#include <tuple>
#include <utility>

#include "client/view/verdict.h"
#include "common/base/error.h"

namespace trawl::web {
namespace {

// A plot shows no more rows than this, unless one horizon has more.
constexpr Index kMostRows = 2000;

// Some rows of one series. Without `times`, they are numbered from the series' first.
Json HistoryJson(const Dataset& data, const Group& group, RowRange rows,
                 const ingest::DatasetTimes* times) {
  Json json{{"actual", data.Targets(rows)}};
  Json& texts = json["times"];
  for (Index row = rows.begin; row < rows.end; ++row)
    texts.push_back(times != nullptr ? Json(times->Text(row)) : Json(row - group.rows.begin + 1));
  return json;
}

}  // namespace

ForecastFigures::ForecastFigures(std::shared_ptr<const client::TrainedModel> scored,
                                 ComingForecast coming)
    : scored_(std::move(scored)),
      backtest_(*scored_, scored_->HeldOutPart()),
      scored_times_(scored_->dataset),
      coming_(std::move(coming)),
      coming_groups_(coming_.model->dataset.Groups()),
      coming_times_(coming_.model->dataset),
      next_times_(coming_times_.NextTexts(coming_.model->dataset.horizon)) {
  const std::string_view measure = JudgeOf(Task::kForecast).name;
  const client::Comparison errors = backtest_.BySeries();
  std::map<std::string, Index> places;
  for (Index s = 0; const Group& group : backtest_.forecasts().groups()) {
    const client::Comparison own = errors.Only(s);
    places.emplace(group.name, s);
    listed_.push_back({.name = client::SeriesName(scored_->dataset, group),
                       .scored = s,
                       .error = own.model(measure),
                       .baseline_error = own.baseline(measure),
                       .modelled = scored_->profile.series[s].modelled});
    ++s;
  }
  for (Index s = 0; const Group& group : coming_groups_) {
    const auto [place, is_new] = places.emplace(group.name, std::ssize(listed_));
    if (is_new) listed_.push_back({.name = client::SeriesName(coming_.model->dataset, group)});
    listed_[place->second].coming = s++;
  }
  all_series_ = std::ssize(listed_);
  listed_.resize(std::min(all_series_, kMostListed));
}

Json ForecastFigures::Summary() const {
  Json series = Json::array();
  for (const Series& one : listed_) {
    series.push_back({{"name", one.name},
                      {"error", one.error.value_or(NAN)},
                      {"baseline", one.baseline_error.value_or(NAN)},
                      {"modelled", one.modelled}});
  }
  Json rmse = Json::array();
  Json baseline_rmse = Json::array();
  const Index horizon = scored_->dataset.horizon;
  for (Index step = 0; step < horizon && !backtest_.forecasts().origins().empty(); ++step) {
    const client::Comparison errors = backtest_.AtStep(step);
    rmse.push_back(errors.model("rmse").value_or(NAN));
    baseline_rmse.push_back(errors.baseline("rmse").value_or(NAN));
  }
  return {{"target", scored_->dataset.columns[0]},
          {"part", Name(scored_->HeldOutPart())},
          {"horizon", horizon},
          {"measure", JudgeOf(Task::kForecast).label},
          {"baselineName", client::DescribeBaseline(scored_->sweep)},
          {"remarks", coming_.remarks},
          {"series", series},
          {"allSeries", all_series_},
          {"opening", OpeningPlace()},
          {"rmse", rmse},
          {"baselineRmse", baseline_rmse}};
}

std::string ForecastFigures::SeriesJson(Index place) const {
  if (place < 0 || place >= std::ssize(listed_)) throw NotFound("there is no series ", place);
  const Series& series = listed_[place];
  return JsonText({{"name", series.name},
                   {"backtest", series.scored ? BacktestJson(*series.scored) : Json()},
                   {"coming", series.coming ? ComingJson(*series.coming) : Json()}});
}

std::vector<Index> ForecastFigures::PlacesByInterest() const {
  const Index opening = OpeningPlace();
  std::vector<Index> ranked(listed_.size());
  std::iota(ranked.begin(), ranked.end(), 0);
  std::erase(ranked, opening);
  std::ranges::stable_sort(ranked, std::greater(), [&](Index s) { return listed_[s].error; });
  std::vector<Index> places{opening};
  for (std::size_t i = 0; i < ranked.size(); ++i)
    places.push_back(ranked[i % 2 == 0 ? i / 2 : ranked.size() - 1 - (i / 2)]);
  return places;
}

// The first of the series that have the most to show.
Index ForecastFigures::OpeningPlace() const {
  const auto fitness = [](const Series& series) {
    return std::tuple(series.coming.has_value(), series.error.has_value(), series.modelled);
  };
  return std::ranges::max_element(listed_, {}, fitness) - listed_.begin();
}

// The plots of many series are shorter, so that a saved page can hold more of them.
Index ForecastFigures::RowsWanted(Index for_few_series, Index for_many) const {
  constexpr Index kFewSeries = 50;
  return std::min(all_series_ <= kFewSeries ? for_few_series : for_many, kMostRows);
}

// The newest windows, end to end, after the row before them.
Json ForecastFigures::BacktestJson(Index series) const {
  const client::Forecasts& forecasts = backtest_.forecasts();
  const Dataset& data = scored_->dataset;
  const Index horizon = data.horizon;
  const Group& group = forecasts.groups()[series];
  const RowRange origins = group.Origins(scored_->HeldOutPart(), 1, horizon);
  if (origins.size() <= 0) return nullptr;
  const Index wanted =
      RowsWanted(std::max<Index>(7 * horizon, 150), std::max<Index>(2 * horizon, 40));
  const Index windows = std::min((origins.size() - 1) / horizon, wanted / horizon) + 1;
  const Index first = origins.end - 1 - ((windows - 1) * horizon);

  Json json = HistoryJson(data, group, {first - 1, first + (windows * horizon)},
                          data.times.empty() ? nullptr : &scored_times_);
  const std::vector<Index>& all = forecasts.origins();
  for (Index origin = first; origin < origins.end; origin += horizon) {
    const Index window = std::ranges::lower_bound(all, origin) - all.begin();
    const client::Prediction prediction = PredictionOf(forecasts, window);
    for (Index step = 0; step < horizon; ++step) {
      json["forecast"].push_back(prediction.values[step]);
      json["baseline"].push_back(backtest_.baseline(window, step));
    }
  }
  return json;
}

// The forecast, after the newest rows of its series.
Json ForecastFigures::ComingJson(Index series) const {
  const Dataset& data = coming_.model->dataset;
  const Index horizon = data.horizon;
  const Index season = coming_.model->profile.season;
  const Group& group = coming_groups_[series];
  const Index wanted = RowsWanted(std::max<Index>({4 * horizon, 3 * season, 60}),
                                  std::max<Index>({3 * horizon, 2 * season, 40}));
  const RowRange recent{std::max(group.rows.begin, group.rows.end - wanted), group.rows.end};
  const client::Prediction& prediction = coming_.predictions[series];

  Json json = HistoryJson(data, group, recent, next_times_.empty() ? nullptr : &coming_times_);
  json.update({{"forecast", prediction.values}, {"band", nullptr}});
  for (Index step = 0; step < horizon; ++step) {
    json["nextTimes"].push_back(next_times_.empty() ? Json(group.rows.size() + step + 1)
                                                    : Json(next_times_[(series * horizon) + step]));
  }
  for (const auto& [low, high] : prediction.bands)
    json["band"] = {{"level", ComingForecast::kLevel}, {"low", low}, {"high", high}};
  return json;
}

}  // namespace trawl::web
