#include <spdlog/sinks/stdout_color_sinks.h>
#include <spdlog/spdlog.h>
#include <unistd.h>

#include <array>
#include <csignal>
#include <cstdlib>
#include <limits>
#include <optional>
#include <thread>

#include "common/net/address.h"
#include "common/net/channel.h"
#include "common/net/credentials.h"
#include "common/net/limits.h"
#include "common/os/child_process.h"
#include "common/os/files.h"
#include "common/os/libtorch_module.h"
#include "common/os/run_main.h"
#include "common/os/signal_watcher.h"
#include "common/os/state_directory.h"
#include "common/spec/engines.h"
#include "common/telemetry/endpoint.h"
#include "worker/agent/command_line.h"
#include "worker/agent/device_agents.h"
#include "worker/engines/libtorch/plugin.h"
#include "worker/engines/native/native_engine.h"
#include "worker/gpu/survey.h"
#include "worker/inference/inference.h"
#include "worker/programs/program_process.h"
#include "worker/programs/run_folder.h"
#include "worker/runner/timing.h"
#include "worker/runner/training_process.h"
#include "worker/training/clock.h"

namespace trawl::worker {
namespace {

// The agent keeps to a shorter limit by itself, unless it is stuck in the kernel, as on a dead
// disk. Both limits start again whenever a checkpoint gets further on its way.
constexpr Seconds kLongestExit{9.7};

std::unique_ptr<Engine> MakeEngine(v1::Engine kind, const Recipe& recipe, const TrainingData& data,
                                   CorePool& pool) {
  if (kind == v1::ENGINE_NATIVE) return MakeNativeEngine(recipe, data, pool);
  if (kind == v1::ENGINE_LIBTORCH) return LoadLibtorchEngine(recipe, data);
  throw Failure("this worker does not have the sweep's engine; upgrade it");
}

v1::WorkerProfile DescribeMachine(const CommandLine& command_line) {
  std::array<char, 256> host{};
  gethostname(host.data(), host.size() - 1);
  v1::WorkerProfile profile;
  profile.set_name(command_line.name.empty() ? Concat(host.data(), ":", getpid())
                                             : command_line.name);
  profile.set_version(TRAWL_VERSION);
  profile.set_protocol(kProtocolVersion);
  profile.set_allows_commands(command_line.allow_commands);
  profile.mutable_labels()->Assign(command_line.labels.begin(), command_line.labels.end());
  if (!exists(LibtorchModulePath(OwnExecutable()))) {
    profile.add_labels(kNoLibtorchLabel);
    spdlog::info("this worker has no LibTorch, for images and 'engine: libtorch'; to add it, {}",
                 HowToAddLibtorch(OwnExecutable()));
  }
  profile.set_simd(NativeTarget());
  *profile.mutable_speed() = MeasureSpeed({}, MakeEngine);
  return profile;
}

void BeTrainingProcess(const CommandLine& command_line) {
  // Terminals and service managers signal the whole group. The agent decides when we end, or it
  // would take our death for a crash.
  std::signal(SIGINT, SIG_IGN);
  std::signal(SIGTERM, SIG_IGN);
  // A limit on the size of files is then a full disk, and not the end of the process. A handler,
  // unlike SIG_IGN, does not pass to users' programs.
  std::signal(SIGXFSZ, [](int /*signal*/) {});
  // The process that this one replaces may have been killed in the middle of a run.
  const std::jthread cleaner(RemoveAbandonedRunFolders);
  const std::optional<Index> gpu = command_line.device.gpu;
  ServeAgent(Descriptor(ChildProcess::kPassedDescriptor), command_line.capacity,
             command_line.checkpoint_interval,
             gpu ? GpuEngineFactory(*gpu, command_line.graphs) : MakeEngine);
}

void BeInferenceProcess(const std::filesystem::path& file) {
  const InferenceJob job = DecodeInferenceJob(ReadFile(file, std::numeric_limits<Index>::max()));
  WriteFileAtomically(file, EncodeAnswer(Infer(job, MachineCapacity().cores)));
}

void BeWorker(const CommandLine& command_line) {
  RequireSupport(command_line.device, OwnExecutable());
  const std::optional<Address>& server = command_line.server;
  const Credentials credentials =
      server ? LoadCredentials(command_line.credentials) : Credentials();
  // The token must not pass to the training process or to users' programs.
  for (const char* name : {"TRAWL_TOKEN", "TRAWL_TOKEN_FILE", "CREDENTIALS_DIRECTORY"})
    unsetenv(name);

  StatusBoard board;
  std::stop_source stop;
  std::jthread overdue;
  const auto leave = [&] {
    if (!stop.request_stop()) return;
    overdue = std::jthread([&](const std::stop_token& exited) {
      if (board.AwaitStuckDrain(kLongestExit, exited)) std::_Exit(EXIT_FAILURE);
    });
  };
  // A further signal ends a drain that has outlasted its usual time.
  const SignalWatcher watcher(
      [&, first = std::optional<Clock::time_point>()](int /*signal*/) mutable {
        if (!first) first = Clock::now();
        if (Clock::now() - *first > kLongestExit) std::_Exit(EXIT_FAILURE);
        leave();
      });

  std::optional<MetricsEndpoint> metrics;
  if (command_line.metrics_listen) {
    metrics.emplace(*command_line.metrics_listen, [&](Exposition& out) { board.Expose(out); });
  }
  const std::jthread idle_watcher([&](const std::stop_token& ending) {
    const std::optional<Seconds>& limit = command_line.idle_limit;
    if (!limit || !board.AwaitIdleness(*limit, ending)) return;
    spdlog::info("leaving after {} with no run", FormatDuration(*limit));
    leave();
  });

  std::optional<StateDirectory> state;
  if (!server) state.emplace(command_line.state);
  const std::unique_ptr<CoordinatorLink> coordinator = DialCoordinator([&](Traffic traffic) {
    return state ? MakeChannel(state->SocketAddress())
                 : MakeChannel(server.value(), credentials, traffic);
  });

  RunDeviceAgents(*coordinator, command_line, DescribeMachine(command_line), board, stop);
  RemoveAbandonedRunFolders();
  spdlog::info("stopped");
}

int Main(std::span<const char* const> arguments) {
  if (arguments.size() == 3 && std::string_view(arguments[1]) == InferenceJob::kFlag) {
    BeInferenceProcess(arguments[2]);
    return 0;
  }
  if (arguments.size() > 1 && arguments[1] == ProgramProcess::kReaperFlag)
    return BeReaper(arguments.subspan(2));
  const std::optional<CommandLine> command_line =
      ParseCommandLine(arguments, MachineCapacity(), TRAWL_VERSION);
  if (!command_line) return 0;

  std::signal(SIGPIPE, SIG_IGN);  // A log that nobody reads any more is no reason to die.
  spdlog::set_default_logger(spdlog::stderr_color_mt("worker"));
  spdlog::set_pattern("%Y-%m-%d %H:%M:%S.%e %^%l%$ %v");
  switch (command_line->role) {
    case CommandLine::Role::kWorker: BeWorker(*command_line); break;
    case CommandLine::Role::kTrainingProcess: BeTrainingProcess(*command_line); break;
    case CommandLine::Role::kSurveyProcess:
      AnswerSurvey(command_line->device.gpu, command_line->runs_per_gpu);
      break;
  }
  return 0;
}

}  // namespace
}  // namespace trawl::worker

int main(int argc, char** argv) {
  return trawl::RunMain([&] { return trawl::worker::Main({argv, argv + argc}); });
}
