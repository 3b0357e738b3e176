#include "ingest/specs/default_spec.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <vector>

#include "ingest/specs/data_section.h"
#include "ingest/specs/default_grid.h"
#include "ingest/specs/default_search.h"

namespace trawl::ingest {
namespace {

template <typename Number>
std::string ValuesText(const std::vector<Number>& values) {
  return values.size() == 1 ? fmt::format("{}", values[0])
                            : fmt::format("[{}]", fmt::join(values, ", "));
}

std::string SweepLines(const DefaultModel& model, const Exploration& exploration) {
  std::string lines = fmt::format("max_duration: {}s\nmetric: {}\nensemble: {}\n",
                                  FormatNumber(exploration.max_duration.count()),
                                  model.sparse ? "val_loss" : "val_mase", exploration.ensemble);
  if (!exploration.random_runs) return lines;
  lines += fmt::format("keep: {}\nmethod: random\nrun_cap: {}\n", exploration.ensemble,
                       *exploration.random_runs);
  // A short search has few runs, whose draws could all miss the calendar.
  if (model.tries_calendar) lines += "start_with: [{calendar: true}, {calendar: false}]\n";
  return lines;
}

const char* LayersText(const DefaultModel& model, const Exploration& exploration) {
  if (model.sparse || !exploration.tries_linear_alone) return "1";
  return exploration.random_runs ? "{values: [0, 1], probabilities: [0.3, 0.7]}" : "[0, 1]";
}

std::string LearningRateText(const Exploration& exploration) {
  const std::vector<double>& rates = exploration.learning_rates;
  if (!exploration.random_runs) return ValuesText(rates);
  return fmt::format("{{min: {}, max: {}, distribution: log_uniform_values}}", rates.front(),
                     rates.back());
}

std::string ParameterLines(const DefaultModel& model, const Exploration& exploration) {
  std::string lines;
  const auto add = [&](const char* name, const auto& value) {
    lines += fmt::format("  {}: {}\n", name, value);
  };
  add("cell", "gru");
  add("window", fmt::format("{}", exploration.windows));
  add("min_history", model.recipe.min_history);
  add("segment", ValuesText(exploration.segments));
  add("linear", !model.sparse);
  add("scaling", model.sparse ? "series" : "window");
  add("anchor", "none");
  add("loss", model.sparse ? "mse" : "quantile");
  add("batch_size", exploration.batch_size);
  add("clip_norm", 1);
  add("layers", LayersText(model, exploration));
  if (model.tries_calendar) add("calendar", "[false, true]");
  add("neurons", ValuesText(exploration.units));
  if (!exploration.dense.empty()) add("dense", ValuesText(exploration.dense));
  if (exploration.tries_dropout) add("dropout", "[0, 0.2]");
  add("learning_rate", LearningRateText(exploration));
  add("averaging", exploration.averaging);
  if (exploration.windows_per_epoch) add("windows_per_epoch", *exploration.windows_per_epoch);
  add("epochs", fmt::format("[{}]", fmt::join(exploration.epochs, ", ")));
  add("patience", 4);
  return lines;
}

}  // namespace

std::string DefaultSpecText(const DataRequest& request, const Dataset& dataset,
                            const DefaultSweepOptions& options) {
  const DefaultModel model = DefaultModelFor(dataset);
  const Exploration exploration = options.budget
                                      ? SearchFor(model, dataset, *options.budget, options.cores)
                                      : GridFor(model, options.cores);
  return fmt::format("data:\n{}{}{}parameters:\n{}", WriteData(request),
                     SweepLines(model, exploration),
                     options.seed == 0 ? "" : fmt::format("seed: {}\n", options.seed),
                     ParameterLines(model, exploration));
}

}  // namespace trawl::ingest
