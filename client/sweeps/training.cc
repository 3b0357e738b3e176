#include "client/sweeps/training.h"

#include <absl/cleanup/cleanup.h>

#include <algorithm>
#include <chrono>
#include <optional>
#include <utility>

#include "client/view/words.h"
#include "common/net/random_hex.h"
#include "common/os/libtorch_module.h"
#include "common/spec/engines.h"

namespace trawl::client {
namespace {

using Clock = std::chrono::steady_clock;

constexpr Index kRequestIdBytes = 16;
// A coordinator can restart within this time.
constexpr Seconds kSubmitTimeout(20);
// A machine can reboot within this time.
constexpr Seconds kLongestOutage(600);
// A `trawl run` takes a moment to attend its sweep, and to come back after a restart.
constexpr Seconds kLongestStall(3);

void Announce(const Session& session, const v1::SubmitSweepResponse& response) {
  const v1::Sweep& sweep = response.sweep();
  session.Say(response.resumed() ? "Continuing sweep " : "Started sweep ", DescribeSweep(sweep),
              ": ",
              sweep.open_ended() ? "it goes on until it is stopped"
                                 : Concat(FormatCount(AllTrials(sweep.trials()), "trial"), " in ",
                                          FormatCount(sweep.runs(), "run")),
              ".");
  for (const v1::Placement& placement : sweep.placements())
    session.Say("  ", DescribePlacement(placement));
  if (const std::string& earlier = response.unfinished_sweep(); !earlier.empty()) {
    session.Say("note: sweep ", Printable(earlier),
                " has the same spec and is unfinished, but the ",
                IsProgram(sweep) ? "files have" : "data has",
                " changed since, so this one starts afresh. To go on with that one as it was:\n  ",
                session.destination().ResumeCommand(earlier));
  }
}

// A program that does not say what it needs has a card to itself, which may leave cores idle.
void NoteWholeCards(Session& session, const v1::Program& program) {
  if (program.has_gpus() || std::ranges::count(program.labels(), "cpu") > 0) return;
  const auto lends_cards = [](const auto& worker) {
    return worker.profile().allows_commands() && !worker.profile().cards().empty();
  };
  if (std::ranges::none_of(session.client().ListWorkers().workers(), lends_cards)) return;
  session.Say(
      "note: each run has a GPU to itself; to run more at once, set 'gpus: 0.5' for two to a card, "
      "or 'gpus: 0' if the program uses none");
}

// Throws if a local sweep needs LibTorch, and neither `worker` nor one that is connected has it.
void RequireLibtorch(Session& session, const v1::Spec& spec, const LocalWorker& worker) {
  const std::filesystem::path program = worker.Executable();
  if (!session.local() || !NeedsLibtorch(spec) || exists(LibtorchModulePath(program))) return;
  const auto has_it = [](const auto& other) { return HasLibtorch(other.profile()); };
  if (std::ranges::any_of(session.client().ListWorkers().workers(), has_it)) return;
  throw BadInput(spec.task() == v1::TASK_IMAGE ? "a sweep of images" : "'engine: libtorch'",
                 " needs LibTorch, which is not installed; ", HowToAddLibtorch(program));
}

// Returns the sweep as it ended. `on_update` sees each update before the last, and may throw.
v1::Sweep Follow(Session& session, const std::string& id, bool attends,
                 const std::function<void(const v1::Sweep&)>& on_update) {
  const absl::Cleanup end = [&] { session.listener().OnProgressEnd(); };
  v1::WatchSweepRequest request;
  request.set_sweep(id);
  request.set_attend(attends);
  std::optional<v1::Sweep> ended;
  std::optional<Clock::time_point> lost_since;
  const auto receive = [&](const v1::WatchSweepResponse& update) {
    if (lost_since) session.Say("The coordinator is back.");
    lost_since.reset();
    session.listener().OnProgress(update.sweep());
    if (HasEnded(update.sweep())) {
      ended = update.sweep();
    } else {
      on_update(update.sweep());
    }
  };

  while (true) {
    try {
      session.client().WatchSweep(request, receive);
    } catch (const Error& error) {
      if (error.kind() != Error::Kind::kUnavailable) throw;
      if (lost_since && Clock::now() - *lost_since > kLongestOutage) throw;
    }
    if (ended) return *ended;
    if (!lost_since) {
      session.Say("Lost the coordinator; waiting for it to come back.");
      lost_since = Clock::now();
    }
    session.Recover();
  }
}

// A coordinator that someone else keeps running may yet be given workers; ours will not.
bool IsStalled(const Session& session, const v1::Sweep& sweep) {
  return session.local() && (sweep.state() == v1::SWEEP_STATE_PAUSED ||
                             (session.started_coordinator() && sweep.workers() == 0));
}

Error NothingRuns(const Session& session, const v1::Sweep& sweep) {
  return Failure(
      "sweep ", DescribeSweep(sweep), " has not ended (", DescribeCounts(sweep.trials()),
      "), and nothing is training it; continue it with 'trawl run' and the same spec, or with '",
      session.destination().ResumeCommand(sweep.id()), "'");
}

}  // namespace

v1::SubmitSweepResponse Submit(Session& session, const v1::Spec& spec,
                               const std::string& dataset_hash, bool attends) {
  v1::SubmitSweepRequest request;
  *request.mutable_spec() = spec;
  request.set_dataset_hash(dataset_hash);
  request.set_resume(attends);
  // A local sweep pauses when it is left, so that it does not take the cores of the next one.
  request.set_attended(attends && session.local());
  // A call that fails may have lost only its reply. The request's id makes it safe to ask again.
  request.set_request_id(RandomHex(kRequestIdBytes));
  std::optional<Clock::time_point> failing_since;
  while (true) {
    try {
      return session.client().SubmitSweep(request);
    } catch (const Error& error) {
      if (error.kind() != Error::Kind::kUnavailable) throw;
      if (!failing_since) {
        session.Say("note: trying again for ", FormatDuration(kSubmitTimeout), ", since ",
                    error.what());
        failing_since = Clock::now();
      } else if (Clock::now() - *failing_since > kSubmitTimeout) {
        throw Unavailable(error.what(), "; 'trawl list' will show whether the sweep was accepted");
      }
    }
    session.Recover();
  }
}

v1::Sweep Attend(Session& session, const v1::Spec& spec,
                 const std::function<std::string()>& start) {
  LocalWorker worker = session.wanted_worker();
  if (IsProgram(spec)) worker.program = spec.program();
  std::string id;
  try {
    RequireLibtorch(session, spec, worker);
    // The worker starts first, so that a GPU that cannot be used leaves no sweep behind.
    if (worker.device.kind == DeviceChoice::Kind::kCuda) session.EnsureWorker(worker);
    id = start();
    bool is_new_program = IsProgram(spec);
    v1::Sweep sweep = Follow(session, id, /*attends=*/true, [&](const v1::Sweep& update) {
      if (update.workers() == 0) RequireLibtorch(session, spec, worker);
      if (update.workers() == 0 || session.has_worker()) session.EnsureWorker(worker);
      if (update.workers() > 0 && std::exchange(is_new_program, false))
        NoteWholeCards(session, spec.program());
    });
    session.StopWorker();
    return sweep;
  } catch (const Interrupted&) {
    if (session.local() || id.empty())
      throw Failure("interrupted; run the same command to continue the sweep");
    throw Failure("interrupted; the sweep goes on at ", session.destination().server,
                  ": the same command follows it again, and 'trawl cancel ", Printable(id),
                  "' ends it");
  }
}

v1::Sweep Train(Session& session, const v1::Spec& spec, const std::string& dataset_hash) {
  session.RequireWritable();
  return Attend(session, spec, [&] {
    const v1::SubmitSweepResponse response = Submit(session, spec, dataset_hash, /*attends=*/true);
    Announce(session, response);
    return response.sweep().id();
  });
}

v1::Sweep Watch(Session& session, const v1::Sweep& sweep) {
  if (!HasEnded(sweep) && session.started_coordinator() && IsStalled(session, sweep))
    throw NothingRuns(session, sweep);
  auto last_alive = Clock::now();
  return Follow(session, sweep.id(), /*attends=*/false, [&](const v1::Sweep& update) {
    if (!IsStalled(session, update)) last_alive = Clock::now();
    if (Clock::now() - last_alive > kLongestStall) throw NothingRuns(session, update);
  });
}

}  // namespace trawl::client
