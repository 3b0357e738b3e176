#pragma once

#include <filesystem>
#include <functional>
#include <map>
#include <string>
#include <vector>

#include "common/scoring/measures.h"

// Connects the `wandb` package of a user's Python to the run. The Python side is in bridge/.
namespace trawl::worker {

struct BridgedRun {
  std::string sweep;
  std::string parameters_json;
  Metrics resumed;  // The metrics of the run's checkpoint.
  // These commands get the bridge even if the program starts them with another PYTHONPATH.
  std::vector<std::string> wrapped_commands;
};

// Writes the bridge into the new `folder`, and returns the environment variables that make Python
// load it. `variable` returns one of the worker's own, or nothing. Throws Failure.
std::map<std::string, std::string> InstallWandbBridge(
    const std::filesystem::path& folder, const BridgedRun& run,
    const std::function<std::string(const std::string&)>& variable);

// True if `wandb` has run without the bridge in `folder`, as it does if PYTHONPATH is replaced.
bool HasBypassedWandbBridge(const std::filesystem::path& folder);

}  // namespace trawl::worker
