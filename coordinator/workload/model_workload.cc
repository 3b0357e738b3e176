#include "coordinator/workload/model_workload.h"

#include "common/base/random.h"
#include "common/model/cost.h"
#include "common/model/weights.h"
#include "common/spec/engines.h"
#include "common/spec/idle_parameters.h"
#include "common/spec/recipes.h"
#include "common/spec/search.h"

namespace trawl::coordinator {

ModelWorkload::ModelWorkload(const v1::Spec& spec, const DatasetShape& shape)
    : shape_(shape), asked_engine_(spec.engine()), trial_epochs_(TrialEpochs(spec)) {
  least_needs_.libtorch = NeedsLibtorch(spec);
  if (asked_engine_ == v1::ENGINE_NATIVE)
    least_needs_.gpu_obstacle = "the spec asks for the native engine";
}

v1::Engine ModelWorkload::EngineFor(const Architecture& model) const {
  if (!HasNativeKernels(model)) return v1::ENGINE_LIBTORCH;
  return asked_engine_ == v1::ENGINE_UNSPECIFIED ? v1::ENGINE_NATIVE : asked_engine_;
}

std::string ModelWorkload::EngineReason() const {
  if (!HasNativeKernels(ArchitectureFor(shape_.task))) return "the only one with convolutions";
  return asked_engine_ == v1::ENGINE_UNSPECIFIED ? "the fastest on CPUs" : "the spec asks for it";
}

Recipe ModelWorkload::RecipeOf(const v1::Point& point) const {
  return MakeRecipe(point, shape_, /*sweep_seed=*/0);
}

Demand ModelWorkload::DemandOf(const Recipe& recipe) const {
  const double cost = TrainingCost(recipe);
  const bool libtorch = EngineFor(recipe.model) == v1::ENGINE_LIBTORCH;
  const std::string_view obstacle = least_needs_.gpu_obstacle;
  const Needs needs{.cpu_bytes = libtorch ? LibtorchMemoryBytes(recipe) : NativeMemoryBytes(recipe),
                    .gpu_bytes = GpuMemoryBytes(recipe),
                    .step_cost = cost * static_cast<double>(recipe.batch_size) /
                                 static_cast<double>(SequentialSteps(recipe)),
                    .gpu_obstacle = obstacle.empty() ? CudnnObstacle(recipe) : obstacle,
                    .libtorch = libtorch};
  return {.window_cost = cost,
          .window_flop = TrainingFlop(recipe),
          .windows = EpochWindows(recipe, shape_),
          .needs = needs,
          .cpu_engine = EngineFor(recipe.model),
          .gpu_engine = v1::ENGINE_LIBTORCH};
}

std::uint64_t ModelWorkload::IdentityOf(const v1::Point& point) const {
  v1::Point essence = point;
  TakeIdleParameters(essence);
  const Recipe recipe = RecipeOf(essence);
  const auto scaling = static_cast<Index>(recipe.model.input.scaling);
  const Index calendar = PreprocessingFor(point, {}).calendar ? 1 : 0;
  return Random(recipe.seed).Fork(scaling).Fork(calendar).Bits(PatienceOf(point));
}

std::string ModelWorkload::OutlineOf(const v1::Point& point) const {
  return WeightsOutline(WeightsLayout(RecipeOf(point).model));
}

}  // namespace trawl::coordinator
