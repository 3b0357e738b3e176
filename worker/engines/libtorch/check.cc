#include "worker/engines/libtorch/check.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <utility>
#include <vector>

#include "worker/engines/libtorch/check_cases.h"
#include "worker/training/made_up.h"

namespace trawl::libtorch {
namespace {

struct Outcome {
  std::vector<float> loss;
  std::vector<float> gradient;
  std::vector<float> movement;
  std::vector<float> predictions;
};

// Full and short batches take turns, so each graph is replayed after the others have run.
std::vector<Window> CheckBatch(const Recipe& recipe, Index step) {
  std::vector<Window> windows = MadeUpBatch(recipe, step);
  if (step % 2 == 0) windows.resize(DivideUp(recipe.batch_size, 2));
  Window& last = windows.back();
  switch (recipe.model.input.kind) {
    case InputKind::kWindow:
      // A history of one row is padded into a constant window, which has no deviation to scale by.
      if (recipe.history() == 1) {
        last.padding = last.steps - 1;
        last.period = 1;
      }
      break;
    case InputKind::kSequence:
    case InputKind::kTokens: last.steps = DivideUp(last.steps, 2); break;
    case InputKind::kImage: break;
  }
  return windows;
}

Outcome TrainBriefly(const Recipe& recipe, const TrainingData& data,
                     const LibtorchOptions& options) {
  constexpr Index kSteps = 12;
  constexpr Index kPredictions = 6;
  const std::unique_ptr<Engine> engine = MakeLibtorchEngine(recipe, data, options);
  const std::vector<float> start = engine->Weights();
  for (Index step = 0; step < kSteps; ++step) engine->Train(CheckBatch(recipe, step), step);
  Outcome outcome{.loss = {static_cast<float>(engine->TakeLoss())},
                  .gradient = engine->Gradient(),
                  .movement = engine->Weights()};
  std::ranges::transform(outcome.movement, start, outcome.movement.begin(), std::minus());
  for (Index step = kSteps; step < kSteps + kPredictions; ++step) {
    const std::vector<Window> windows = CheckBatch(recipe, step);
    std::vector<float> outputs(windows.size() * OutputsPerWindow(recipe));
    engine->Predict(windows, outputs);
    if (recipe.model.head.kind == HeadKind::kForecast) {
      outcome.predictions.insert(outcome.predictions.end(), outputs.begin(), outputs.end());
      continue;
    }
    // The choice of a Guess is not compared, since rounding may tip it.
    for (Index i = 0; i < std::ssize(outputs) / Guess::kFloats; ++i) {
      const Guess guess = Guess::At(outputs, i);
      outcome.predictions.insert(outcome.predictions.end(), {guess.loss, guess.probability});
    }
  }
  return outcome;
}

double RelativeDistance(std::span<const float> actual, std::span<const float> expected,
                        std::span<const float> yardstick) {
  double distance = 0;
  for (std::size_t i = 0; i < expected.size(); ++i)
    distance += std::pow(static_cast<double>(actual[i]) - expected[i], 2);
  double norm = std::numeric_limits<double>::min();
  for (const float value : yardstick) norm += std::pow(value, 2);
  return std::isnan(distance) ? std::numeric_limits<double>::infinity()
                              : std::sqrt(distance / norm);
}

// What a recipe gives on the CPU in double precision, for any number of engines to be compared
// with.
class Reference {
 public:
  explicit Reference(Recipe recipe)
      : recipe_(std::move(recipe)),
        data_(MadeUpData(recipe_)),
        expected_(TrainBriefly(recipe_, *data_, {.double_precision = true})) {}

  Difference Compare(const LibtorchOptions& options) const {
    const Outcome actual = TrainBriefly(recipe_, *data_, options);
    Difference worst;
    const auto note = [&](const std::string& what, double relative) {
      if (relative > worst.relative) worst = {.relative = relative, .what = what};
    };
    note("the loss", RelativeDistance(actual.loss, expected_.loss, expected_.loss));
    // A tensor that hardly moves does so mostly by rounding, so its change is measured against the
    // whole model's.
    Difference movement;
    for (const TensorSpec& tensor : WeightsLayout(recipe_.model).tensors) {
      const auto part = [&](std::span<const float> values) {
        return values.subspan(tensor.offset, tensor.size());
      };
      const std::span<const float> gradient = part(expected_.gradient);
      note("the gradient of " + tensor.name,
           RelativeDistance(part(actual.gradient), gradient, gradient));
      const double share =
          RelativeDistance(part(actual.movement), part(expected_.movement), expected_.movement);
      if (share > movement.relative) movement = {.relative = share, .what = tensor.name};
    }
    note(Concat("the change in the weights (most in ", movement.what, ')'),
         RelativeDistance(actual.movement, expected_.movement, expected_.movement));
    note("a prediction",
         RelativeDistance(actual.predictions, expected_.predictions, expected_.predictions));
    return worst;
  }

 private:
  Recipe recipe_;
  std::unique_ptr<const TrainingData> data_;
  Outcome expected_;
};

// Returns how the engine fails or differs from the CPU, or an empty string.
std::string FindProblem(const Reference& reference, const LibtorchOptions& options) try {
  const Difference difference = reference.Compare(options);
  if (difference.relative <= kCheckTolerance) return {};
  return Concat(difference.what, " differs from the CPU's by ", 100 * difference.relative, "%");
} catch (const OutOfGpuMemory&) {
  throw;
} catch (const GpuFault&) {
  throw;
} catch (const Error& error) {
  return error.what();
}

}  // namespace

Difference CompareWithCpu(const Recipe& recipe, const LibtorchOptions& options) {
  return Reference(recipe).Compare(options);
}

GpuCheck CheckDevice(Device& device) {
  const std::vector<CheckCase> cases = CheckCases();
  std::vector<Reference> references;
  for (const auto& [name, recipe] : cases) {
    const std::string problem = FindProblem(references.emplace_back(recipe), {.device = &device});
    if (!problem.empty()) throw Failure(device.name(), " trains wrongly: in ", name, ", ", problem);
  }
  const auto give_up = [](const std::string& reason) { throw Failure(reason); };
  std::string graph_problem;
  for (std::size_t i = 0; i < cases.size() && graph_problem.empty(); ++i) {
    const std::string problem = FindProblem(
        references[i], {.device = &device, .graphs = {.enabled = true, .on_failure = give_up}});
    if (!problem.empty()) graph_problem = Concat("in ", cases[i].name, ", ", problem);
  }
  const std::optional<Index> free_bytes = device.FreeBytes();
  if (!free_bytes) throw GpuFault(device.name() + " failed as it was checked");
  return {.graph_problem = std::move(graph_problem), .free_bytes = *free_bytes};
}

}  // namespace trawl::libtorch
