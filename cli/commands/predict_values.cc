#include <fmt/format.h>

#include <cmath>
#include <optional>
#include <string>
#include <vector>

#include "cli/commands/predictions.h"
#include "cli/commands/steps.h"
#include "cli/model/calendar.h"
#include "cli/model/forecasts.h"
#include "cli/readers/sweep_input.h"
#include "cli/report/csv.h"

namespace trawl::cli {
namespace {

// The model works in float32, on the change from the mean, so this is more than it knows.
std::string FormatForecast(double value) { return fmt::format("{:.8g}", value); }

// In units of the training rows' deviation. A model has seen nothing like a value this far out.
constexpr double kFarOut = 25;

// The first cells of a row, with their commas.
std::string GroupTitle(const Dataset& data) { return data.groups.empty() ? "" : "group,"; }
std::string GroupCell(const Group& group) {
  return group.name.empty() ? "" : NameCell(group.name) + ",";
}

void PrintNext(const TrainedModel& model, const Dataset& rows) {
  const Index horizon = model.dataset.horizon;
  const std::vector<Group> groups = rows.Groups();
  std::vector<Index> times;
  for (const Group& group : rows.times.empty() ? std::vector<Group>() : groups) {
    std::ranges::copy(
        NextTimes(std::span(rows.times).subspan(group.rows.begin, group.rows.size()), horizon),
        std::back_inserter(times));
  }
  const std::vector<double> values = ForecastNext(model, rows);
  const bool timed = times.size() == values.size();
  const TimeFormat format(rows.times);
  std::cout << GroupTitle(rows) << (timed ? "time," : "step,") << TextCell(rows.columns.front())
            << '\n';
  for (Index at = 0; at < std::ssize(values); ++at) {
    std::cout << GroupCell(groups[at / horizon])
              << (timed ? format(times[at]) : std::to_string((at % horizon) + 1)) << ','
              << FormatForecast(values[at]) << '\n';
  }
}

void PrintBacktest(const TrainedModel& model, Part part) {
  const Backtest backtest(model, part);
  const Dataset& data = model.dataset;
  const TimeFormat format(data.times);
  std::cout << GroupTitle(data) << (data.times.empty() ? "row" : "time")
            << ",step,actual,forecast\n";
  for (const Group& group : data.Groups()) {
    const RowRange origins = group.Origins(part, model.recipe.window, data.horizon);
    for (Index origin = origins.begin; origin < origins.end; ++origin) {
      for (Index step = 0; step < data.horizon; ++step) {
        const Index row = origin + step;
        const std::optional<double> actual = backtest.actual(row);
        std::cout << GroupCell(group)
                  << (data.times.empty() ? std::to_string(row - group.rows.begin + 1)
                                         : format(data.times[row]))
                  << ',' << step + 1 << ',' << (actual ? FormatNumber(*actual) : "") << ','
                  << FormatForecast(backtest.forecast(origin, step)) << '\n';
      }
    }
  }
}

void CheckLatestRows(const TrainedModel& model, const Dataset& rows, const std::string& file) {
  for (const Group& group : rows.Groups()) {
    const std::string of_group = group.name.empty() ? "" : " of " + Quoted(group.name);
    if (group.rows.size() < model.recipe.window) {
      throw BadInput(file, " has ", FormatCount(group.rows.size(), "row"), of_group,
                     ", and the model reads the last ", FormatCount(model.recipe.window),
                     "; give it more history");
    }
    for (Index c = 0; c < std::ssize(rows.columns); ++c) {
      const double last = rows.values[((group.rows.end - 1) * std::ssize(rows.columns)) + c];
      if (std::abs(last - model.scales[c].mean) < kFarOut * model.scales[c].divisor()) continue;
      Say("note: ", Quoted(rows.columns[c]), of_group, " ends at ", FormatNumber(last),
          ", far from the values that the model was trained on, around ",
          fmt::format("{:.4g}", model.scales[c].mean), "; check its units, or use 'trawl refit'");
    }
  }
}

}  // namespace

void PredictValues(const TrainedModel& model, const Options& options) {
  if (options.part) {
    PrintBacktest(model, *options.part);
  } else if (options.file.empty()) {
    CheckLatestRows(model, model.dataset, "the sweep's data");
    PrintNext(model, model.dataset);
  } else {
    const Read<Dataset> read = ReadLike(model.dataset, options.file, options.dialect);
    SayNotes(read.notes);
    CheckLatestRows(model, read.data, Printable(options.file.native()));
    PrintNext(model, read.data);
  }
}

}  // namespace trawl::cli
