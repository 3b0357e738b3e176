#include <dlfcn.h>

#include "common/base/error.h"
#include "common/os/files.h"
#include "common/os/libtorch_module.h"
#include "worker/engines/libtorch/plugin.h"

namespace trawl {
namespace {

auto* LoadEntryPoint() {
  const std::filesystem::path worker = OwnExecutable();
  const std::filesystem::path path = LibtorchModulePath(worker);
  if (!exists(path)) {
    throw Failure("the model needs LibTorch, which is not installed; ", HowToAddLibtorch(worker));
  }
  // Never closed: LibTorch cannot be unloaded.
  void* module = dlopen(path.c_str(), RTLD_NOW);
  void* entry = module == nullptr ? nullptr : dlsym(module, "TrawlNewLibtorchEngine");
  if (entry == nullptr) {
    throw Failure("cannot load the LibTorch engine (", dlerror(), "); ", HowToAddLibtorch(worker));
  }
  return reinterpret_cast<decltype(&TrawlNewLibtorchEngine)>(entry);
}

}  // namespace

std::unique_ptr<Engine> LoadLibtorchEngine(const Recipe& recipe, const TrainingData& data) {
  static auto* const new_engine = LoadEntryPoint();
  return std::unique_ptr<Engine>(new_engine(recipe, data));
}

}  // namespace trawl
