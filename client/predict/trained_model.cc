#include "client/predict/trained_model.h"

#include <algorithm>
#include <cmath>
#include <csignal>
#include <limits>

#include "client/session/local_worker.h"
#include "common/base/error.h"
#include "common/base/text.h"
#include "common/model/cost.h"
#include "common/model/weights.h"
#include "common/os/child_process.h"
#include "common/os/files.h"
#include "common/os/libtorch_module.h"
#include "common/os/scratch_folder.h"
#include "common/preprocessing/examples.h"
#include "common/spec/recipes.h"

namespace trawl::client {
namespace {

// Returns the worker beside `trawl`, unless only the GPU worker has the LibTorch that is needed.
std::filesystem::path WorkerFor(const Architecture& model) {
  std::filesystem::path own = OwnExecutable().replace_filename("trawl-worker");
  if (HasNativeKernels(model) || exists(LibtorchModulePath(own))) return own;
  std::filesystem::path other = LocalWorker().Executable();
  if (exists(LibtorchModulePath(other))) return other;
  throw BadInput("a model of images needs LibTorch, which is not installed; ",
                 HowToAddLibtorch(own));
}

}  // namespace

TrainedModel::TrainedModel(const v1::GetTrialResponse& found, std::string_view dataset_bytes)
    : sweep(found.sweep()) {
  const Fold fold = FromProto(found.spec().fold());
  if (IsCorpus(dataset_bytes)) {
    corpus = InFold(DecodeCorpus(dataset_bytes), fold);
    shape = corpus.shape();
    scales = FitScales(corpus);
  } else {
    dataset = InFold(DecodeDataset(dataset_bytes), fold);
    shape = dataset.shape();
    profile = DatasetProfile(dataset);
    scales = profile.scales;
  }
}

void TrainedModel::Add(const v1::Trial& trial, std::string_view weights_bytes) {
  const Recipe recipe = MakeRecipe(PointOf(trial), shape, /*sweep_seed=*/0);
  networks.push_back({.trial = trial,
                      .recipe = recipe,
                      .weights = DecodeWeights(WeightsLayout(recipe.model), weights_bytes)});
  if (task() != Task::kForecast) return;
  const bool has_calendar = PreprocessingFor(PointOf(trial), {}).calendar;
  if (effects.empty()) first_has_calendar_ = has_calendar;
  networks.back().effects = has_calendar == first_has_calendar_ ? 0 : 1;
  if (networks.back().effects == effects.size())
    effects.emplace_back(dataset, profile, has_calendar);
}

Index TrainedModel::window() const {
  Index most = 0;
  for (const Network& network : networks) most = std::max(most, network.recipe.window);
  return most;
}

v1::Point PointOf(const v1::Trial& trial) {
  v1::Point point;
  *point.mutable_values() = trial.parameters();
  point.mutable_values()->erase("epochs");
  return point;
}

std::vector<float> Infer(const TrainedModel& model, const Network& network, InferenceJob job) {
  constexpr Index kAnySize = std::numeric_limits<Index>::max();
  const std::filesystem::path program = WorkerFor(network.recipe.model);
  job.point = PointOf(network.trial);
  job.shape = model.shape;
  if (job.scales.empty()) job.scales = model.scales;
  job.weights = network.weights;

  constexpr Index kAnswerBytes = 8'000'000;
  const std::string encoded = EncodeInferenceJob(job);
  const ScratchFolder folder(std::ssize(encoded) + kAnswerBytes);
  const std::filesystem::path file = folder.path() / "job";
  const std::filesystem::path log = folder.path() / "log";
  WriteFileAtomically(file, encoded);
  ChildProcess worker({program, InferenceJob::kFlag, file},
                      {.log_file = log, .parent_death_signal = SIGKILL});
  if (const ExitStatus status = worker.Wait(); !status.ok()) {
    throw Failure("trawl-worker could not run the model, and ", status.Describe(), ": ",
                  Printable(Trimmed(ReadFile(log, kAnySize))));
  }
  std::vector<float> answer = DecodeAnswer(ReadFile(file, kAnySize));
  if (!std::ranges::all_of(answer, [](float value) { return std::isfinite(value); })) {
    throw BadInput(
        "the model's output is not finite; these rows are far from those that it was trained on");
  }
  return answer;
}

}  // namespace trawl::client
