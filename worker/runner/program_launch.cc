#include "worker/runner/program_launch.h"

#include <unistd.h>

#include <algorithm>
#include <functional>
#include <sstream>

#include "common/os/environment.h"
#include "common/spec/program.h"
#include "worker/programs/scratch_file.h"
#include "worker/programs/wandb_bridge.h"

namespace trawl::worker {
namespace {

std::vector<std::string> Split(const std::string& text, char separator) {
  std::vector<std::string> parts;
  std::istringstream stream(text);
  for (std::string part; getline(stream, part, separator);) parts.push_back(part);
  return parts;
}

bool IsOnPath(const std::string& command) {
  return std::ranges::any_of(Split(EnvironmentVariable("PATH"), ':'),
                             [&](const std::string& folder) {
                               return access(Concat(folder, "/", command).c_str(), X_OK) == 0;
                             });
}

// Debian has no `python`.
std::string Interpreter() { return IsOnPath("python") ? "python" : "python3"; }

std::vector<std::string> CommandsToWrap(const ProgramText& text) {
  if (!text.Has("PYTHONPATH")) return {};
  std::vector<std::string> commands{"python",    "python3", "torchrun", "accelerate",
                                    "deepspeed", "poetry",  "uv"};
  std::erase_if(commands, std::not_fn(IsOnPath));
  return commands;
}

std::string VisibleDevices(const v1::TrainingJob& job) {
  std::string list;
  for (const std::string& uuid : job.cards()) list += Concat(list.empty() ? "" : ",", uuid);
  return list;
}

}  // namespace

ProgramText ReadProgramText(const v1::TrainingJob& job, std::string_view bundle) {
  std::string arguments = ArgumentsJson(job.program(), job.point());
  for (const std::string& word : job.program().command()) arguments += "\n" + word;
  return {arguments, ReadBundle(bundle)};
}

ProgramProcess::Launch PrepareLaunch(const v1::TrainingJob& job, const RunPaths& paths,
                                     const ProgramText& text, const Metrics& resumed) {
  const v1::Program& program = job.program();
  const std::string parameters = ArgumentsJson(program, job.point());
  WriteScratchFile(paths.parameters(), parameters);
  const Surroundings surroundings{.interpreter = Interpreter(),
                                  .json_file = paths.parameters(),
                                  .variable = EnvironmentVariable};
  ProgramProcess::Launch launch{.arguments = ExpandCommand(program, job.point(), surroundings),
                                .variables = {{"CUDA_VISIBLE_DEVICES", VisibleDevices(job)},
                                              {"PWD", paths.work},
                                              {"PYTHONUNBUFFERED", "1"},
                                              {"TRAWL_CHECKPOINT_DIR", paths.checkpoint()},
                                              {"TRAWL_METRICS_FILE", paths.metrics()},
                                              {"TRAWL_PARAMETERS_FILE", paths.parameters()},
                                              {"TRAWL_SEED", std::to_string(job.seed())}},
                                .folder = paths.work,
                                .scratch = paths.scratch,
                                .preload_key = program.preloads() ? job.lease().sweep() : ""};
  for (const char* name :
       {"OMP_NUM_THREADS", "MKL_NUM_THREADS", "OPENBLAS_NUM_THREADS", "NUMEXPR_NUM_THREADS",
        "RAYON_NUM_THREADS", "TF_NUM_INTRAOP_THREADS", "TF_NUM_INTEROP_THREADS"}) {
    launch.variables[name] = std::to_string(program.cores());
  }
  launch.variables.merge(InstallWandbBridge(paths.wandb_bridge(),
                                            {.sweep = job.lease().sweep(),
                                             .parameters_json = parameters,
                                             .resumed = resumed,
                                             .wrapped_commands = CommandsToWrap(text)},
                                            EnvironmentVariable));
  return launch;
}

}  // namespace trawl::worker
