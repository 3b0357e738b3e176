#include "worker/agent/child/survey.h"

#include <dlfcn.h>

#include <algorithm>
#include <vector>

#include "common/base/text.h"
#include "common/os/device_choice.h"
#include "common/os/files.h"
#include "worker/agent/child/explain.h"
#include "worker/agent/child/speed.h"

namespace trawl::worker {
namespace {

// A slot for each of these. Runs that need more leave some slots empty.
constexpr Index kBytesPerSlot = 200'000'000;

// The rest is for the data sets, and for what the allocator cannot reuse.
Index UsableBytes(Index free_bytes) { return free_bytes / 20 * 17; }

void Examine(const GpuModule& module, std::optional<Index> slots, Survey::Card& card) {
  const GpuCheck check = module.Check(card.index());
  const Index usable = UsableBytes(check.free_bytes);
  if (usable < kBytesPerSlot) {
    throw Failure("it has only ", FormatBytes(static_cast<double>(check.free_bytes)), " free");
  }
  const Index slots_that_fit = std::min(usable / kBytesPerSlot, GpuModule::kMostEngines);
  card.set_graph_problem(check.graph_problem);
  card.set_memory_bytes(usable);
  card.set_slots(slots.value_or(slots_that_fit));
  // With every slot busy, as they will be.
  const SpeedTrial trial{.engines = std::min(card.slots(), slots_that_fit),
                         .wide_units = 128,
                         .window = 32,
                         .steps_per_reading = 8};
  *card.mutable_speed() = MeasureSpeed(trial, [&](const Recipe& recipe, const TrainingData& data) {
    return module.MakeEngine(card.index(), check.graph_problem.empty(), recipe, data);
  });
}

}  // namespace

const GpuModule& LoadGpuModule() {
  // Never closed: LibTorch cannot be unloaded.
  void* const library = dlopen(GpuModulePath(OwnExecutable()).c_str(), RTLD_NOW);
  void* const entry = library == nullptr ? nullptr : dlsym(library, "TrawlGpuModule");
  if (entry == nullptr) throw Failure("cannot load CUDA: ", dlerror());
  return *reinterpret_cast<decltype(&TrawlGpuModule)>(entry)();
}

Survey SurveyCards(std::optional<Index> only, std::optional<Index> slots) {
  Survey survey;
  try {
    const GpuModule& module = LoadGpuModule();
    const std::vector<Gpu> gpus = module.ListGpus();
    if (only >= std::ssize(gpus)) {
      throw Failure("this machine has ", FormatCount(std::ssize(gpus), "GPU"), ", numbered from 0");
    }
    for (Index index = 0; index < std::ssize(gpus); ++index) {
      if (only && *only != index) continue;
      Survey::Card& card = *survey.add_cards();
      card.set_index(index);
      card.set_name(gpus[index].name);
      card.set_uuid(gpus[index].uuid);
      try {
        Examine(module, slots, card);
      } catch (const std::exception& error) {
        card.set_error(Explain(error));
      }
    }
  } catch (const std::exception& error) {
    survey.set_error(Explain(error));
  }
  return survey;
}

}  // namespace trawl::worker
