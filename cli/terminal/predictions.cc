#include "cli/terminal/predictions.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <iostream>
#include <string>
#include <vector>

#include "cli/terminal/csv.h"
#include "client/predict/guesses.h"
#include "client/predict/prediction.h"
#include "ingest/calendar/dates.h"

namespace trawl::cli {
namespace {

using Names = std::vector<std::string_view>;

// Every measure of a forecast but the loss, which is not in the user's terms.
const Names& ErrorMeasures() {
  static const Names measures = [] {
    Names names;
    for (const Measure& measure : MeasuresOf(Task::kForecast)) names.push_back(measure.name);
    names.erase(names.begin());
    return names;
  }();
  return measures;
}

// A row starts with its group and a comma, if the data has groups.
std::string GroupTitle(const Dataset& data) { return data.groups.empty() ? "" : "group,"; }
std::string GroupCell(const Group& group) {
  return group.name.empty() ? "" : NameCell(group.name) + ",";
}

// A row of errors ends with the model's and then the baseline's, by each measure.
std::string ErrorTitles(const Names& measures = ErrorMeasures()) {
  std::string titles;
  for (const char* prefix : {",", ",baseline_"}) {
    for (const std::string_view measure : measures) titles += Concat(prefix, measure);
  }
  return titles + '\n';
}

std::string ErrorCells(const client::Comparison& errors, const Names& measures = ErrorMeasures()) {
  std::string cells;
  for (const std::string_view measure : measures) cells += "," + NumberCell(errors.model(measure));
  for (const std::string_view measure : measures)
    cells += "," + NumberCell(errors.baseline(measure));
  return cells + '\n';
}

}  // namespace

void PrintForecast(const client::TrainedModel& model, const Dataset& rows,
                   const client::Forecasts& next, const client::Intervals* intervals,
                   std::span<const double> percents) {
  const Index horizon = next.horizon();
  const auto times = ingest::DatasetTimes(rows).NextTexts(horizon, &model.dataset);
  const std::string& target = rows.columns.front();
  std::cout << GroupTitle(rows) << (times.empty() ? "step," : "time,") << TextCell(target);
  for (const double percent : percents) {
    for (const char* side : {"-lo-", "-hi-"})
      std::cout << ',' << TextCell(Concat(target, side, FormatNumber(percent)));
  }
  std::cout << '\n';
  for (Index s = 0; s < std::ssize(next.groups()); ++s) {
    const auto [values, bands] = PredictionOf(next, s, intervals, percents);
    for (Index step = 0; step < horizon; ++step) {
      std::cout << GroupCell(next.groups()[s])
                << (times.empty() ? std::to_string(step + 1) : times[(s * horizon) + step]) << ','
                << FormatNumber(values[step]);
      for (const auto& [low, high] : bands)
        std::cout << ',' << FormatNumber(low[step]) << ',' << FormatNumber(high[step]);
      std::cout << '\n';
    }
  }
}

void PrintBacktest(const client::Backtest& backtest) {
  const client::Forecasts& forecasts = backtest.forecasts();
  const Dataset& data = backtest.model().dataset;
  const ingest::DatasetTimes times(data);
  std::cout << GroupTitle(data) << (data.times.empty() ? "row" : "time")
            << ",step,actual,forecast\n";
  for (Index window = 0; window < std::ssize(forecasts.origins()); ++window) {
    const Group& group = forecasts.groups()[forecasts.SeriesOf(window)];
    const std::vector<double> values = PredictionOf(forecasts, window).values;
    for (Index step = 0; step < data.horizon; ++step) {
      const Index row = forecasts.origins()[window] + step;
      std::cout << GroupCell(group)
                << (data.times.empty() ? std::to_string(row - group.rows.begin + 1)
                                       : times.Text(row))
                << ',' << step + 1 << ',' << NumberCell(backtest.actual(window, step)) << ','
                << FormatNumber(values[step]) << '\n';
    }
  }
}

void PrintGuesses(const client::TrainedModel& model, const ingest::NewExamples& examples,
                  bool with_actual) {
  const auto& [corpus, times] = examples;
  const std::vector<Guess> guesses = GuessClasses(model, corpus);
  const bool every_step = ScoresEveryStep(corpus.task);
  const bool timed = every_step && !times.empty();
  const ingest::TimeFormat format(times);
  std::cout << "example," << (every_step ? "step," : "") << (timed ? "time," : "")
            << (with_actual ? "actual," : "") << "class,probability\n";
  for (Index s = 0; s < std::ssize(corpus.ends); ++s) {
    const std::string name =
        corpus.names.empty() ? std::to_string(s + 1) : TextCell(corpus.names[s]);
    const RowRange targets = every_step ? corpus.RowsOf(s) : RowRange{.begin = s, .end = s + 1};
    for (Index at = targets.begin; at < targets.end; ++at) {
      std::cout << name << ',';
      if (every_step) std::cout << at - targets.begin + 1 << ',';
      if (timed) std::cout << format(times[at]) << ',';
      if (with_actual)
        std::cout << (corpus.labels[at] < 0 ? "" : NameCell(corpus.classes[corpus.labels[at]]))
                  << ',';
      std::cout << NameCell(corpus.classes[std::lround(guesses[at].choice)])
                << fmt::format(",{:.6g}\n", guesses[at].probability);
    }
  }
}

void PrintProse(std::string_view text) {
  while (!text.empty()) {
    const std::size_t end = std::min(text.find_first_of("\n\t"), text.size());
    std::cout << Printable(text.substr(0, end)) << (end < text.size() ? text[end] : '\n');
    text.remove_prefix(std::min(end + 1, text.size()));
  }
}

void PrintErrorsByStep(const client::Backtest& backtest, Part part) {
  const Names measures{"rmse", "mae"};
  std::cout << "step,part" << ErrorTitles(measures);
  for (Index step = 0; step < backtest.forecasts().horizon(); ++step)
    std::cout << step + 1 << ',' << Name(part) << ErrorCells(backtest.AtStep(step), measures);
}

void PrintErrorsByGroup(const client::Backtest& backtest, Part part) {
  const client::Comparison errors = backtest.BySeries();
  const std::vector<Group>& groups = backtest.forecasts().groups();
  std::cout << "group,part" << ErrorTitles();
  for (Index s = 0; s < std::ssize(groups); ++s) {
    std::cout << NameCell(client::SeriesName(backtest.model().dataset, groups[s])) << ','
              << Name(part) << ErrorCells(errors.Only(s));
  }
}

void PrintErrorsByFold(const client::RollingErrors& rolling) {
  std::cout << "fold,start,end" << (rolling.grouped ? ",series" : "") << ErrorTitles();
  for (Index number = 0; const auto& [start, end, series, errors] : rolling.folds) {
    std::cout << ++number << ',' << start << ',' << end
              << (rolling.grouped ? Concat(",", series) : "") << ErrorCells(errors);
  }
}

}  // namespace trawl::cli
