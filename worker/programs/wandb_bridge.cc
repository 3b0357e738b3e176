#include "worker/programs/wandb_bridge.h"

#include <nlohmann/json.hpp>

#include "common/base/text.h"
#include "common/os/files.h"
#include "worker/programs/bridge_sources.h"
#include "worker/programs/scratch_file.h"

namespace trawl::worker {
namespace {

using Json = nlohmann::json;

// JSON is YAML, except that PyYAML takes a number such as 1e-05 for text.
std::string AsYaml(const Json& value) {
  if (!value.is_structured()) return (value.is_number_float() ? "!!float " : "") + value.dump();
  std::string entries;
  for (const auto& [key, entry] : value.items()) {
    entries += Concat(entries.empty() ? "" : ", ", value.is_object() ? Json(key).dump() + ": " : "",
                      AsYaml(entry));
  }
  return value.is_object() ? Concat("{", entries, "}") : Concat("[", entries, "]");
}

// The file in which W&B's agent hands a run its parameters.
std::string SweepParameters(const Json& parameters) {
  Json file{{"wandb_version", 1}};
  for (const auto& [name, value] : parameters.items()) file[name]["value"] = value;
  return AsYaml(file);
}

}  // namespace

std::map<std::string, std::string> InstallWandbBridge(
    const std::filesystem::path& folder, const BridgedRun& run,
    const std::function<std::string(const std::string&)>& variable) {
  const std::string choice = variable("TRAWL_WANDB");
  if (!choice.empty() && choice != "online")
    throw Failure("the worker's TRAWL_WANDB is ", Quoted(choice),
                  "; set it to 'online' or unset it");
  CreateFolder(folder);
  WriteScratchFile(folder / "sitecustomize.py", kSitecustomizeSource);
  WriteScratchFile(folder / "trawl_wandb.py", kTrawlWandbSource);
  WriteScratchFile(folder / "trawl_wandb_recorder.py", kRecorderSource);
  WriteScratchFile(folder / "resumed.json", Json(run.resumed).dump());
  WriteScratchFile(folder / "config.yaml", SweepParameters(Json::parse(run.parameters_json)));

  // A Python that never loads the bridge still gets the trial's values, and stays offline.
  const std::string path = variable("PYTHONPATH");
  std::map<std::string, std::string> variables{
      {"PYTHONPATH", Concat(folder.native(), path.empty() ? "" : ":", path)},
      {"TRAWL_WANDB_BRIDGE", folder},
      {"WANDB_SWEEP_PARAM_PATH", folder / "config.yaml"}};
  if (!run.wrapped_commands.empty()) {
    CreateFolder(folder / "bin");
    for (const std::string& name : run.wrapped_commands) {
      WriteScratchFile(folder / "bin" / name, kRestorePythonPathSource);
      permissions(folder / "bin" / name, std::filesystem::perms::owner_all);
    }
    variables["PATH"] = Concat((folder / "bin").native(), ":", variable("PATH"));
  }
  if (choice.empty()) {
    variables.insert({{"WANDB_CACHE_DIR", folder / "cache"},
                      {"WANDB_DATA_DIR", folder / "data"},
                      {"WANDB_DIR", folder},
                      {"WANDB_ERROR_REPORTING", "false"},
                      {"WANDB_MODE", "offline"},
                      {"WANDB_SWEEP_ID", run.sweep}});
  } else if (variable("WANDB_RUN_GROUP").empty()) {
    // W&B's server knows no such sweep, so a group keeps its runs together.
    variables["WANDB_RUN_GROUP"] = run.sweep;
  }
  return variables;
}

// The bridge keeps `wandb` from making its folder of runs in WANDB_DIR.
bool HasBypassedWandbBridge(const std::filesystem::path& folder) {
  std::error_code ignored;
  return exists(folder / "wandb", ignored);
}

}  // namespace trawl::worker
