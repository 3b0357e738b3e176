#include "cli/commands/commands.h"
#include "cli/commands/models.h"
#include "cli/commands/predictions.h"
#include "cli/commands/steps.h"
#include "cli/report/verdict.h"
#include "cli/report/words.h"

namespace trawl::cli {
namespace {

// A model that is better than the baseline needs no warning.
void RepeatVerdict(const v1::GetTrialResponse& scored) {
  const std::optional<Verdict> verdict = Judge(scored.sweep(), scored.trial());
  if (verdict && verdict->outcome != Verdict::Outcome::kBetter)
    Say("note: this model ", DescribeVerdict(scored.sweep(), scored.trial()));
}

}  // namespace

int Predict(const Options& options) {
  Session session = OpenExisting(options.destination);
  const ModelChoice choice =
      options.part ? ChooseTrial(session, options) : ChooseModel(session, options);
  const Task task = TaskOf(choice.found.sweep());
  if (task == Task::kLanguage && options.part) {
    throw BadInput("a language model has no back-test; 'trawl results' has its perplexity");
  }
  if (task != Task::kLanguage && options.prompt != Prompt()) {
    throw BadInput(
        "--prompt, --length, --temperature and --seed go with task language, and this sweep's is ",
        Name(task));
  }
  if (task != Task::kForecast && !options.levels.empty())
    throw BadInput("--level goes with task forecast, and this sweep's is ", Name(task));
  if (options.part && !options.levels.empty())
    throw BadInput(
        "intervals are calibrated on the back-test's own rows; leave out --level or --part");
  const TrainedModel model = LoadModel(session, options, choice);
  if (options.part) {
    if (model.shape.split.rows(*options.part).size() == 0) {
      throw BadInput("that part of the sweep's data has no rows; a refit trains on them all");
    }
    if (!options.file.empty())
      Say("note: a back-test is of the sweep's own data, so the file is not read");
  }
  if (const auto scored = ScoredChoice(session, choice)) {
    RepeatVerdict(scored->found);
    const v1::Sweep& sweep = scored->found.sweep();
    if (options.sweep.empty() && !choice.found.spec().refits().empty() &&
        scored->found.trial().id() != sweep.best().id()) {
      Say("note: this is the latest refit, which is not of the sweep's best trial; 'trawl predict ",
          Printable(sweep.id()), "' uses that");
    }
  }
  if (task == Task::kForecast) {
    Levels levels{.percents = options.levels};
    if (!options.levels.empty()) levels.scored = LoadScored(session, options, choice);
    PredictValues(model, options, levels);
  } else if (task == Task::kLanguage) {
    PredictText(model, options);
  } else {
    PredictClasses(model, options);
  }
  return 0;
}

}  // namespace trawl::cli
