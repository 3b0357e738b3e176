#include "coordinator/scheduler/demand.h"

#include "common/base/error.h"
#include "common/base/text.h"
#include "common/model/cost.h"
#include "common/spec/recipes.h"

namespace trawl::coordinator {
namespace {

constexpr std::string_view kAsksForNative = "the spec asks for the native engine";

}  // namespace

EngineChoice ChooseEngine(const v1::Spec& spec) {
  if (spec.has_program()) {
    std::string reason = "for workers with --allow-commands";
    for (const std::string& label : spec.program().labels()) reason += Concat(" --label ", label);
    return {.engine = v1::ENGINE_PROGRAM, .reason = reason};
  }
  if (spec.task() == v1::TASK_IMAGE) {
    return {.engine = v1::ENGINE_LIBTORCH, .reason = "the only one with convolutions"};
  }
  if (spec.engine() == v1::ENGINE_UNSPECIFIED) {
    return {.engine = v1::ENGINE_NATIVE, .reason = "the fastest on CPUs"};
  }
  return {.engine = spec.engine(), .reason = "the spec asks for it"};
}

Demand EstimateDemand(const Recipe& recipe, const DatasetShape& shape, const v1::Spec& spec) {
  const double cost = TrainingCost(recipe);
  const bool libtorch = spec.engine() == v1::ENGINE_LIBTORCH || shape.task == Task::kImage;
  const Needs needs{
      .cpu_bytes = libtorch ? LibtorchMemoryBytes(recipe) : NativeMemoryBytes(recipe),
      .gpu_bytes = GpuMemoryBytes(recipe),
      .step_cost = cost * static_cast<double>(recipe.batch_size) /
                   static_cast<double>(SequentialSteps(recipe)),
      .gpu_obstacle = spec.engine() == v1::ENGINE_NATIVE ? kAsksForNative : CudnnObstacle(recipe)};
  return {.window_cost = cost,
          .window_flop = TrainingFlop(recipe),
          .windows = EpochWindows(recipe, shape),
          .needs = needs};
}

Demand LeastDemand(const v1::Spec& spec) {
  Needs needs{.cpu_bytes = 1, .gpu_bytes = 1};
  if (spec.engine() == v1::ENGINE_NATIVE) needs.gpu_obstacle = kAsksForNative;
  if (spec.has_program()) needs.program = std::make_shared<v1::Program>(spec.program());
  return {.needs = needs};
}

std::string DescribeShortfall(double needed_bytes, double largest_worker_bytes) {
  return Concat("needs ", FormatBytes(needed_bytes), " of memory, but the largest worker has ",
                FormatBytes(largest_worker_bytes),
                "; lower neurons, layers, window or batch_size, or add a larger worker");
}

}  // namespace trawl::coordinator
