#include "cli/terminal/results.h"

#include <fmt/format.h>

#include <utility>
#include <vector>

#include "cli/terminal/csv.h"
#include "cli/terminal/events.h"
#include "cli/terminal/text_table.h"
#include "client/sweeps/sweep_importance.h"
#include "client/view/problems.h"
#include "client/view/words.h"

namespace trawl::cli {
namespace {

// A program may print a metric in only some of its trials.
std::set<std::string> PrintedMetrics(client::Client& client, const v1::Sweep& sweep) {
  std::set<std::string> names;
  if (!client::IsProgram(sweep)) return names;
  client.ForEachTrial(sweep.id(), [&](const v1::Trial& trial) {
    for (const auto& [name, value] : trial.metrics()) names.insert(name);
  });
  return names;
}

std::unique_ptr<client::ResultsWriter> MakeWriter(client::Client& client, Format format,
                                                  const v1::Sweep& sweep) {
  if (format == Format::kJson) return client::MakeJsonWriter(sweep, std::cout);
  if (format == Format::kCsv) return MakeCsvWriter(sweep, std::cout, PrintedMetrics(client, sweep));
  return MakeTableWriter(sweep, std::cout);
}

std::vector<std::string> EpochMetrics(const v1::Sweep& sweep) {
  if (client::IsProgram(sweep)) return client::AllMetrics(sweep);
  std::vector<std::string> metrics{"train_loss"};
  for (const Measure& measure : MeasuresOf(client::TaskOf(sweep)))
    metrics.push_back(measure.On(Part::kValidation));
  return metrics;
}

}  // namespace

void PrintResults(client::Client& client, const std::string& sweep, Format format) {
  std::unique_ptr<client::ResultsWriter> writer;
  v1::Sweep described;
  client::Problems problems;
  client.ListTrials(sweep, [&](const v1::ListTrialsResponse& page) {
    if (!writer) {
      described = page.sweep();
      writer = MakeWriter(client, format, described);
    }
    for (const v1::Trial& trial : page.trials()) {
      writer->Add(trial);
      if (format != Format::kTable && !trial.note().empty()) problems.Add(trial);
    }
  });
  if (writer) writer->Finish();
  // A table has said the rest. The other formats go to programs, where nobody would see it.
  if (format == Format::kTable) return;
  if (client::IsTied(described))
    Terminal().OnMessage(Concat("There is no winner: ", client::DescribeTie(described), "."));
  if (const std::string warnings = problems.DescribeWarnings(described); !warnings.empty())
    Terminal().OnMessage(Trimmed(warnings));
}

void PrintImportance(client::Client& client, const std::string& sweep, Format format) {
  const v1::GetTrialResponse found = client.GetTrial({.sweep = sweep});
  client::ImportanceEstimator estimator(found.spec());
  client.ForEachTrial(found.sweep().id(), [&](const v1::Trial& trial) { estimator.Add(trial); });
  const client::Importance importance =
      EstimateImportance(client, found.sweep(), std::move(estimator));
  if (format == Format::kJson) {
    client::WriteJson(importance, std::cout);
  } else if (format == Format::kCsv) {
    std::cout << "parameter,importance\n";
    for (const auto& [parameter, share] : importance.shares)
      std::cout << TextCell(parameter) << ',' << NumberCell(share) << '\n';
    Terminal().OnMessage(importance.summary);
  } else if (importance.shares.empty()) {
    std::cout << importance.summary << '\n';
  } else {
    TextTable table(
        {{.title = "parameter"}, {.title = "importance", .align = TextTable::Align::kRight}});
    for (const auto& [parameter, share] : importance.shares)
      table.Add({parameter, fmt::format("{:.0f}%", 100 * share)});
    table.Print(std::cout);
    std::cout << '\n' << importance.summary << '\n';
  }
}

void PrintHistory(client::Client& client, const client::Selection& selection) {
  const v1::GetTrialResponse found = client.GetTrial(selection);
  const std::vector<std::string> metrics = EpochMetrics(found.sweep());
  std::cout << "run,epoch,seconds";
  std::set<std::string> taken{"run", "epoch", "seconds"};
  for (const std::string& name : metrics) std::cout << ',' << UniqueTitle(name, "metric.", taken);
  std::cout << '\n';
  const Index run = selection.trial.empty() ? 0 : found.trial().run();
  client.ForEachEpoch(found.sweep().id(), run, [&](const v1::Epoch& epoch) {
    std::cout << epoch.run() << ',' << epoch.epoch() << ',' << NumberCell(epoch.seconds());
    for (const std::string& name : metrics)
      std::cout << ',' << NumberCell(client::FindMetric(epoch.metrics(), name));
    std::cout << '\n';
  });
}

}  // namespace trawl::cli
