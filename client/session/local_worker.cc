#include "client/session/local_worker.h"

#include <algorithm>

#include "common/os/files.h"
#include "common/os/libtorch_module.h"

namespace trawl::client {
namespace {

// The user has chosen this machine, so it is given any label but those that name a device.
bool IsDevice(const std::string& label) { return label == "cpu" || label == "gpu"; }

}  // namespace

std::filesystem::path LocalWorker::Executable() const {
  const std::filesystem::path bin = OwnExecutable().parent_path();
  const std::filesystem::path own = bin / "trawl-worker";
  const std::filesystem::path cuda = bin.parent_path() / "cuda" / "bin" / "trawl-worker";
  const bool adds_libtorch = exists(LibtorchModulePath(cuda)) && !exists(LibtorchModulePath(own));
  const bool is_of_use = device.kind != DeviceChoice::Kind::kCpu || adds_libtorch;
  return is_of_use && exists(cuda) ? cuda : own;
}

std::vector<std::string> LocalWorker::Flags() const {
  std::vector<std::string> flags{"--device", device.ToString()};
  if (cores > 0) flags.insert(flags.end(), {"--cores", std::to_string(cores)});
  if (!program) return flags;
  flags.emplace_back("--allow-commands");
  for (const std::string& label : program->labels()) {
    if (!IsDevice(label)) flags.push_back("--label=" + label);
  }
  return flags;
}

// A program's cores are the last of its devices to connect.
bool LocalWorker::IsAmong(const v1::ListWorkersResponse& fleet) const {
  const auto is_gpu = [](const auto& worker) { return !worker.profile().gpu().empty(); };
  const auto takes_program = [&](const auto& worker) {
    const auto has = [&](const std::string& label) {
      return IsDevice(label) || std::ranges::count(worker.profile().labels(), label) > 0;
    };
    return worker.profile().allows_commands() && std::ranges::all_of(program->labels(), has);
  };
  if (program && std::ranges::none_of(fleet.workers(), takes_program)) return false;
  return !std::ranges::all_of(fleet.workers(), is_gpu) &&
         (device.kind != DeviceChoice::Kind::kCuda || std::ranges::any_of(fleet.workers(), is_gpu));
}

}  // namespace trawl::client
