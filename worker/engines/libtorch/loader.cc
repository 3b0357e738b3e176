#include <dlfcn.h>

#include "common/base/error.h"
#include "worker/engines/libtorch/plugin.h"

namespace trawl {
namespace {

auto* LoadEntryPoint() {
  // Never closed: LibTorch cannot be unloaded.
  void* module = dlopen("libtrawl_libtorch_plugin.so", RTLD_NOW);
  void* entry = module == nullptr ? nullptr : dlsym(module, "TrawlNewLibtorchEngine");
  if (entry == nullptr) {
    throw Failure("cannot load the LibTorch engine (", dlerror(), "); use 'engine: native'");
  }
  return reinterpret_cast<decltype(&TrawlNewLibtorchEngine)>(entry);
}

}  // namespace

std::unique_ptr<Engine> LoadLibtorchEngine(const Recipe& recipe, const TrainingData& data) {
  static auto* const new_engine = LoadEntryPoint();
  return std::unique_ptr<Engine>(new_engine(recipe, data));
}

}  // namespace trawl
