#include "cli/export/export.h"

#include "cli/commands/commands.h"
#include "cli/commands/models.h"
#include "cli/commands/steps.h"
#include "common/spec/recipes.h"

namespace trawl::cli {
namespace {

ModelFormat FormatOf(const Options& options) {
  if (options.model_format) return *options.model_format;
  const std::string extension = Lowercase(options.output.extension().native());
  if (extension == ".onnx") return ModelFormat::kOnnx;
  if (extension == ".safetensors") return ModelFormat::kSafetensors;
  throw BadInput("choose --format onnx or --format safetensors");
}

std::string DescribeUse(const TrainedModel& model) {
  const DatasetShape& shape = model.shape;
  const std::string classes =
      Concat("the probabilities of ", FormatCount(shape.classes), " classes");
  if (shape.task == Task::kImage)
    return Concat(shape.longest, " × ", shape.longest, " pixels of red, green and blue, and gives ",
                  classes);
  if (shape.task == Task::kLanguage)
    return "tokens, and gives the probabilities of each one's next";
  if (shape.task != Task::kForecast) {
    return Concat("rows of ", FormatCount(shape.columns, "value"), ", oldest first, and gives ",
                  classes, shape.task == Task::kLabel ? " at each" : "");
  }
  return Concat("the last ", FormatCount(model.recipe.window, "row"), " of ",
                QuotedList(model.dataset.columns), ", oldest first, and forecasts ",
                FormatCount(shape.horizon, "value"));
}

}  // namespace

int Export(const Options& options) {
  const bool onnx = FormatOf(options) == ModelFormat::kOnnx;
  Session session = OpenExisting(options.destination);
  const v1::GetTrialResponse found = FindCompletedTrial(session, options);
  // Before a retraining that would be in vain.
  if (const Task task = FromProto(found.spec().task()); !onnx && task != Task::kImage) {
    RequireTorchModule(
        MakeRecipe(PointOf(found.trial()), {.task = task, .classes = 2, .longest = 1}, 0).model);
  }
  const TrainedModel model = LoadModel(session, options, found);
  WriteOutput(options.output, onnx ? ToOnnx(model) : ToSafetensors(model));
  Say("Trial ", Printable(model.trial.id()), " reads ", DescribeUse(model), ".");
  return 0;
}

}  // namespace trawl::cli
