// The commands that show a sweep's results.

#include "cli/terminal/results.h"
#include "cli/commands/flags.h"
#include "cli/commands/output.h"
#include "cli/terminal/predictions.h"
#include "client/models/model_loader.h"
#include "client/view/findings.h"
#include "web/page.h"

namespace trawl::cli {
namespace {

struct ResultsOptions {
  client::Selection selection;
  bool history = false;
  bool by_step = false;
  bool by_group = false;
  bool importance = false;
  Format format = Format::kTable;

  void Declare(Flags& flags) {
    AddSweep(flags, selection.sweep);
    flags.Add("--history", &history, "Print each epoch's metrics, as CSV");
    flags.Add("--by-step", &by_step, "Print the error at each step ahead, as CSV",
              {.excludes = {"--history"}});
    flags.Add("--by-group", &by_group, "Print each series' errors, as CSV",
              {.excludes = {"--history", "--by-step"}});
    flags.Add("--trial", &selection.trial, "With one of those: the trial to print", {.type = "ID"});
    flags.Add("--importance", &importance, "Rank the parameters by their effect on the metric",
              {.excludes = {"--history", "--by-step", "--by-group", "--trial"}});
    AddFormat(flags, format, /*with_csv=*/true);
  }
};

void PrintErrors(Session& session, const ResultsOptions& options) {
  const client::ModelChoice choice = ChooseTrial(session, options.selection);
  choice.Require(Task::kForecast, options.by_step ? "--by-step goes" : "--by-group goes");
  const client::TrainedModel model = client::ModelLoader(session).LoadTrials(choice);
  const client::Backtest backtest(model, model.HeldOutPart());
  if (backtest.forecasts().origins().empty())
    throw BadInput("a refit trains on every row, so none is left to score it on");
  (options.by_step ? PrintErrorsByStep : PrintErrorsByGroup)(backtest, model.HeldOutPart());
}

void Results(const Destination& destination, const ResultsOptions& options) {
  const bool detailed = options.history || options.by_step || options.by_group;
  if (detailed && options.format == Format::kJson)
    throw BadInput("--history, --by-step and --by-group print CSV; leave out --format");
  if (!detailed && !options.selection.trial.empty())
    throw BadInput("--trial goes with --history, --by-step or --by-group");
  Session session = Open(destination);
  if (options.history) {
    PrintHistory(session.client(), options.selection);
  } else if (options.importance) {
    PrintImportance(session.client(), options.selection.sweep, options.format);
  } else if (detailed) {
    PrintErrors(session, options);
  } else {
    PrintResults(session.client(), options.selection.sweep, options.format);
  }
}

struct ReportOptions {
  client::Selection selection;
  std::filesystem::path output;
  client::LocalWorker worker;

  void Declare(Flags& flags) {
    AddSelection(flags, selection);
    flags.Add("-o,--output", &output, "The page to write (default: report.html)", {.type = "FILE"});
    AddWorker(flags, worker);
  }
};

void Report(const Destination& destination, const ReportOptions& options) {
  Session session = Open(destination, options.worker);
  const web::PageContent content = web::LoadPage(session, options.selection);
  WriteOutput(options.output.empty() ? "report.html" : options.output, RenderPage(content));
  Say(Printable(client::Headline(content.sweep, content.shown)));
  for (const std::string& sentence : content.details) Say(sentence);
}

}  // namespace

const Command kResults{.name = "results",
                       .bind = Bind<ResultsOptions, Results>,
                       .summary = "Print a sweep's trials, best first",
                       .examples =
                           "  trawl results\n"
                           "  trawl results silver --format csv > trials.csv\n"
                           "  trawl results silver --importance\n"
                           "  trawl results silver --history > curves.csv"};

const Command kReport{
    .name = "report",
    .bind = Bind<ReportOptions, Report>,
    .summary = "Write a page of plots and tables about a sweep, which works offline",
    .examples = "  trawl report silver -o report.html"};

}  // namespace trawl::cli
