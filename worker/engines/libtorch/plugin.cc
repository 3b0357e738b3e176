#include "worker/engines/libtorch/plugin.h"

#include "worker/engines/libtorch/libtorch_engine.h"

trawl::Engine* TrawlNewLibtorchEngine(const trawl::Recipe& recipe,
                                      const trawl::TrainingData& data) {
  return trawl::MakeLibtorchEngine(recipe, data).release();
}
