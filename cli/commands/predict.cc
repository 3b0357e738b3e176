#include "cli/commands/commands.h"
#include "cli/commands/models.h"
#include "cli/commands/predictions.h"
#include "cli/commands/steps.h"
#include "cli/report/words.h"

namespace trawl::cli {

int Predict(const Options& options) {
  Session session = OpenExisting(options.destination);
  const v1::GetTrialResponse found = FindCompletedTrial(session, options);
  const Task task = TaskOf(found.sweep());
  if (task == Task::kLanguage && options.part) {
    throw BadInput("a language model has no back-test; 'trawl results' has its perplexity");
  }
  if (task != Task::kLanguage && options.prompt != Prompt()) {
    throw BadInput(
        "--prompt, --length, --temperature and --seed go with task language, and this sweep's is ",
        Name(task));
  }
  const TrainedModel model = LoadModel(session, options, found);
  if (options.part) {
    if (model.shape.split.rows(*options.part).size() == 0) {
      throw BadInput("that part of the sweep's data has no rows; a refit trains on them all");
    }
    if (!options.file.empty())
      Say("note: a back-test is of the sweep's own data, so the file is not read");
  }
  if (task == Task::kForecast) {
    PredictValues(model, options);
  } else if (task == Task::kLanguage) {
    PredictText(model, options);
  } else {
    PredictClasses(model, options);
  }
  return 0;
}

}  // namespace trawl::cli
