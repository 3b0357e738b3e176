#include <cmath>
#include <optional>
#include <string>

#include "cli/commands/commands.h"
#include "cli/commands/models.h"
#include "cli/commands/steps.h"
#include "cli/model/forecasts.h"
#include "cli/report/csv.h"
#include "cli/report/words.h"
#include "common/dataset/metrics.h"

namespace trawl::cli {
namespace {

std::string NumberCell(std::optional<double> value) {
  return value && std::isfinite(*value) ? FormatNumber(*value) : "";
}

void PrintHistory(Client& client, const Options& options) {
  const v1::GetTrialResponse found = client.GetTrial(options.sweep, options.trial);
  std::vector<std::string> metrics{"train_loss"};
  for (const Measure& measure : MeasuresOf(TaskOf(found.sweep())))
    metrics.push_back(measure.On(Part::kValidation));
  if (found.spec().has_program()) metrics = AllMetrics(found.sweep());
  std::cout << "run,epoch,seconds";
  for (const std::string& name : metrics) std::cout << ',' << TextCell(name);
  std::cout << '\n';
  const Index run = options.trial.empty() ? 0 : found.trial().run();
  client.ListEpochs(found.sweep().id(), run, [&](const v1::ListEpochsResponse& page) {
    for (const v1::Epoch& epoch : page.epochs()) {
      std::cout << epoch.run() << ',' << epoch.epoch() << ',' << NumberCell(epoch.seconds());
      for (const std::string& name : metrics)
        std::cout << ',' << NumberCell(FindMetric(epoch.metrics(), name));
      std::cout << '\n';
    }
  });
}

void PrintByStep(Session& session, const Options& options) {
  const v1::GetTrialResponse found = FindCompletedTrial(session, options);
  if (const Task task = TaskOf(found.sweep()); task != Task::kForecast) {
    throw BadInput("--by-step goes with task forecast, and this sweep's is ", Name(task));
  }
  const TrainedModel model = LoadModel(session, options, found);
  const Backtest backtest(model, model.HeldOutPart());
  if (backtest.origins().empty())
    throw BadInput("a refit trains on every row, so none is left to score it on");
  std::cout << "step,part,rmse,mae,baseline_rmse,baseline_mae\n";
  Index number = 0;
  for (const StepError& step : backtest.ErrorsByStep()) {
    std::cout << ++number << ',' << Name(backtest.part());
    for (const double error : {step.rmse, step.mae, step.baseline_rmse, step.baseline_mae})
      std::cout << ',' << NumberCell(error);
    std::cout << '\n';
  }
}

}  // namespace

int Results(const Options& options) {
  const bool detailed = options.history || options.by_step;
  if (detailed && options.format == Format::kJson)
    throw BadInput("--history and --by-step print CSV; leave out --format");
  if (!detailed && !options.trial.empty())
    throw BadInput("--trial goes with --history or --by-step");
  Session session = OpenExisting(options.destination);
  if (options.history) {
    PrintHistory(session.client(), options);
  } else if (options.by_step) {
    PrintByStep(session, options);
  } else {
    PrintResults(session.client(), options.sweep, options.format);
  }
  return 0;
}

}  // namespace trawl::cli
