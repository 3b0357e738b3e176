#include "coordinator/scheduler/waiting.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <ranges>
#include <vector>

#include "common/base/error.h"
#include "coordinator/sweep/bulk_changes.h"

namespace trawl::coordinator {
namespace {

using Workers = std::vector<const Worker*>;

// Drops the workers that fail the test, unless all do. Returns whether any passed.
bool Narrow(Workers& workers, const auto& test) {
  if (std::ranges::none_of(workers, test)) return false;
  std::erase_if(workers, [&](const Worker* worker) { return !test(worker); });
  return true;
}

std::string ExplainLabels(const v1::Program& program, const Workers& workers) {
  std::vector<std::string> missing;
  for (const std::string& label : program.labels()) {
    const auto has_it = [&](const Worker* worker) {
      return std::ranges::count(worker->profile.labels(), label) > 0;
    };
    if (std::ranges::none_of(workers, has_it)) missing.push_back(label);
  }
  if (missing.empty()) missing.assign(program.labels().begin(), program.labels().end());
  std::string remedy = "--allow-commands";
  for (const std::string& label : program.labels()) {
    if (label != "cpu" && label != "gpu") remedy += Concat(" --label ", Printable(label));
  }
  return Concat(
      "No worker that allows commands has ", missing.size() == 1 ? "the label " : "all the labels ",
      QuotedList(missing), "; start one with ", remedy,
      std::ranges::count(program.labels(), "gpu") > 0 ? " on a machine with a GPU" : "", ".");
}

std::string ExplainTooFewCards(const v1::Program& program, const Workers& workers) {
  int most = 0;
  for (const Worker* worker : workers) most = std::max(most, worker->profile.cards_size());
  if (most == 0) {
    return "Its runs need a GPU, and no worker that allows commands has one; start one where "
           "nvidia-smi shows a card, without --device cpu, or set 'gpus: 0'.";
  }
  return Concat("Each of its runs needs ", program.gpus(), " GPUs, and no worker has more than ",
                most, "; lower 'gpus' with 'trawl extend', or add a larger worker.");
}

std::string ExplainTakenCards(const v1::Program& program) {
  if (program.has_gpus()) return "The GPUs that it can use are taken; its runs wait their turn.";
  return "Each of its runs takes a whole GPU, and all are taken; 'gpus: 0.5' would put two on a "
         "card, and 'gpus: 0' is for a program that uses none.";
}

std::string ExplainSize(const Sweep& sweep, const Workers& workers) {
  double largest = 0;
  for (const Worker* worker : workers) {
    if (DeviceOf(worker->profile) == Device::kCpu)
      largest = std::max(largest, static_cast<double>(worker->profile.memory_bytes()));
  }
  const RunQueue& queue = sweep.runs().queue();
  double needed = queue.size() == 0 ? 0 : HUGE_VAL;
  queue.ForEachBucket([&](const RunQueue::Entry& head, Index /*runs*/) {
    needed = std::min(needed, head.needs.cpu_bytes);
  });
  if (largest > 0 && needed > largest) {
    return Concat("Its next run ", DescribeShortfall(needed, largest), ".",
                  sweep.workload().least_needs().libtorch
                      ? " Only workers with the add-on trawl_libtorch count."
                      : "");
  }
  return "No connected worker can take its queued runs; start one with --device cpu.";
}

// Returns a phrase such as "2 runs of sweep k3f9 ('prices') and 1 run of its own".
std::string DescribeHolders(const Sweep& sweep, const std::map<const Sweep*, Index>& runs) {
  constexpr std::size_t kMostNamed = 3;
  std::vector<std::pair<const Sweep*, Index>> largest(runs.begin(), runs.end());
  std::ranges::sort(largest, {}, [](auto h) { return std::pair(-h.second, h.first->position()); });
  std::string text;
  for (std::size_t i = 0; i < std::min(largest.size(), kMostNamed); ++i) {
    const Sweep& holder = *largest[i].first;
    if (i > 0) text += i + 1 == largest.size() ? " and " : ", ";
    text += FormatCount(largest[i].second, "run");
    text += &holder == &sweep
                ? " of its own"
                : Concat(" of sweep ", holder.id(), " (", Quoted(holder.record().spec.name()), ")");
  }
  if (largest.size() <= kMostNamed) return text;
  return Concat(text, " and those of ", FormatCount(largest.size() - kMostNamed, "more sweep"));
}

bool HasOnlyFailedRuns(const RunQueue& queue) {
  Index failed = 0;
  queue.ForEachBucket([&](const RunQueue::Entry& head, Index runs) {
    if (head.failed_on != nullptr) failed += runs;
  });
  return failed > 0 && failed == queue.size();
}

std::string ExplainCrowding(const Sweep& sweep, const Workers& workers) {
  std::map<const Sweep*, Index> runs;
  for (const Worker* worker : workers) {
    // Runs that were granted ahead hold no slot.
    for (const auto& [run, holding] : worker->holdings | std::views::take(worker->profile.slots()))
      runs[holding.sweep] += 1;
  }
  const auto is_full = [](const Worker* worker) {
    return worker->BusySlots() >= worker->profile.slots();
  };
  std::string cause = "The slots that it can use are held by ";
  if (sweep.HasSuspectFor({})) {
    cause = "A run that crashed waits to have a worker to itself, behind ";
  } else if (HasOnlyFailedRuns(sweep.runs().queue())) {
    cause = "Its runs that failed wait to be tried on another worker, behind ";
  } else if (!std::ranges::all_of(workers, is_full)) {
    cause = "No worker has the memory or the cores for its next run beside ";
  }
  const bool only_own = runs.size() == 1 && runs.contains(&sweep);
  return Concat(cause, DescribeHolders(sweep, runs),
                only_own ? "; add a worker to go faster."
                         : "; wait for its turn, pause another sweep or add a worker.");
}

std::string ExplainFleet(const Sweep& sweep, const Fleet& fleet) {
  const Needs& needs = sweep.workload().least_needs();
  Workers workers;
  for (const Worker& worker : fleet.workers() | std::views::values) {
    if (worker.connected) workers.push_back(&worker);
  }
  if (workers.empty()) {
    return Concat("No worker is connected; start one with trawl-worker",
                  needs.program ? " --allow-commands." : ".");
  }
  if (needs.program &&
      !Narrow(workers, [](const Worker* worker) { return worker->profile.allows_commands(); })) {
    return "No worker allows commands; start one with --allow-commands.";
  }
  if (needs.program && !Narrow(workers, [&](const Worker* worker) {
        return needs.program->gpus() <= worker->profile.cards_size();
      })) {
    return ExplainTooFewCards(*needs.program, workers);
  }
  if (!Narrow(workers, [&](const Worker* worker) { return needs.MayRunOn(worker->profile); }))
    return needs.program ? ExplainLabels(*needs.program, workers)
                         : std::string(kNoWorkerHasLibtorch);
  if (!Narrow(workers, [&](const Worker* worker) {
        return !sweep.health().IsExcluded(worker->profile.id());
      })) {
    return Concat(
        "Every worker that could run it has failed runs that others completed; mend one and start "
        "it again, or admit them again with 'trawl retry ",
        sweep.id(), "'.");
  }
  if (needs.program && std::ranges::none_of(workers, [&](const Worker* worker) {
        return worker->RoomWithout(nullptr).cards.Choose(needs.Gpus(worker->profile)).has_value();
      })) {
    return ExplainTakenCards(*needs.program);
  }
  if (!Narrow(workers,
              [&](const Worker* worker) { return sweep.HasRunFor(worker->WholeRoom()); })) {
    if (!HasOnlyFailedRuns(sweep.runs().queue()) || !sweep.health().AwaitsReplacement())
      return ExplainSize(sweep, workers);
    return Concat(
        "The workers that completed its runs have left, and those that remain have only failed "
        "them; start another, or the failures count ",
        FormatCount(static_cast<Index>(kReplacementTime.count() / 60), "minute"),
        " after they left.");
  }
  const auto can_start = [&](const Worker* worker) {
    const std::optional<Room> room = worker->FreeRoom();
    return room && sweep.HasRunFor(*room);
  };
  return std::ranges::any_of(workers, can_start) ? "" : ExplainCrowding(sweep, workers);
}

}  // namespace

std::string ExplainWait(const Sweep& sweep, const Fleet& fleet) {
  const SweepRecord& record = sweep.record();
  if (record.pending.cancel || record.stopping()) return "";
  if (sweep.busy()) return "The coordinator is still queueing its runs; they start when it has.";
  if (sweep.RunsToStart() == 0) return "";
  if (FirstTrialsFailed(record, sweep.workload())) {
    return "Its first trials all failed, so no more start unless one that is under way prints the "
           "metric; 'trawl logs' shows why.";
  }
  if (sweep.Wanted() == 0) {
    return Concat("It has its max_parallel of ", FormatCount(record.spec.max_parallel(), "run"),
                  " under way; 'trawl extend' can raise that.");
  }
  return ExplainFleet(sweep, fleet);
}

}  // namespace trawl::coordinator
