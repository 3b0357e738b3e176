#pragma once

#include <memory>

#include "worker/training/engine.h"

namespace trawl {

// Calls MakeLibtorchEngine in a module that is loaded on first use, since LibTorch takes longer to
// load than a small sweep takes to run. Throws Failure if the module is missing or cannot load.
std::unique_ptr<Engine> LoadLibtorchEngine(const Recipe& recipe, const TrainingData& data);

}  // namespace trawl

// The module's one entry point. The caller owns the result.
extern "C" trawl::Engine* TrawlNewLibtorchEngine(const trawl::Recipe& recipe,
                                                 const trawl::TrainingData& data);
