#pragma once

#include <string>

#include "common/base/error.h"
#include "worker/engines/libtorch/libtorch_engine.h"

namespace trawl::bench {

// A worker goes on without a graph that it cannot record. Here that would spoil a check or a figure
// unnoticed, so the engine throws Failure instead.
inline LibtorchOptions EngineOptions(libtorch::Device& device, bool graphs) {
  const auto give_up = [](const std::string& reason) {
    throw Failure("a step could not be recorded as a graph: ", reason);
  };
  return {.device = &device, .graphs = {.enabled = graphs, .on_failure = give_up}};
}

}  // namespace trawl::bench
