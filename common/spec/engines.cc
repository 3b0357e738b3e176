#include "common/spec/engines.h"

#include <algorithm>

#include "common/model/cost.h"
#include "common/spec/recipes.h"
#include "common/spec/spec.h"

namespace trawl {

bool NeedsLibtorch(const v1::Spec& spec) {
  return !IsProgram(spec) && (spec.engine() == v1::ENGINE_LIBTORCH ||
                              !HasNativeKernels(ArchitectureFor(FromProto(spec.task()))));
}

// A GPU trains through a module of its own.
bool HasLibtorch(const v1::WorkerProfile& worker) {
  return !worker.gpu().empty() || std::ranges::count(worker.labels(), kNoLibtorchLabel) == 0;
}

}  // namespace trawl
