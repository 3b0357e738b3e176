#include <optional>

#include "cli/commands/commands.h"
#include "cli/commands/models.h"
#include "cli/commands/predictions.h"
#include "cli/commands/steps.h"
#include "cli/page/findings.h"
#include "cli/page/page.h"

namespace trawl::cli {
namespace {

void ShowAtWork(const TrainedModel& model, PageContent& content) {
  const Part part = model.HeldOutPart();
  if (model.task() == Task::kForecast) {
    content.backtest.emplace(model, part);
  } else if (model.task() == Task::kLanguage) {
    content.sample = ContinueText(model, {});
  } else if (model.shape.split.rows(part).size() > 0) {
    content.confusion = CountConfusion(model, part);
  }
}

}  // namespace

int Report(const Options& options) {
  Session session = OpenExisting(options.destination);
  Client& client = session.client();
  const v1::GetTrialResponse found = client.GetTrial(options.sweep, options.trial);
  PageContent content{.sweep = found.sweep(), .shown = found.trial()};
  client.ListTrials(found.sweep().id(), [&](const v1::ListTrialsResponse& page) {
    for (const v1::Trial& trial : page.trials()) {
      if (std::ssize(content.trials) < PageContent::kMostTrials) content.trials.push_back(trial);
    }
  });
  if (found.has_trial()) {
    client.ListEpochs(
        found.sweep().id(), found.trial().run(), [&](const v1::ListEpochsResponse& page) {
          content.epochs.insert(content.epochs.end(), page.epochs().begin(), page.epochs().end());
        });
  }
  std::optional<TrainedModel> model;
  if (found.trial().state() == v1::TRIAL_STATE_COMPLETED && !found.spec().has_program()) {
    ShowAtWork(model.emplace(LoadModel(session, options, found)), content);
  }

  const std::filesystem::path path = options.output.empty() ? "report.html" : options.output;
  WriteOutput(path, RenderPage(content));
  Say(Printable(Verdict(content.sweep, content.shown)));
  return 0;
}

}  // namespace trawl::cli
