#include "coordinator/scheduler/lookahead.h"

#include <algorithm>

namespace trawl::coordinator {
namespace {

// True if no result can decide whether another of the sweep's runs trains. A searcher that learns
// is no obstacle, since no point is drawn ahead.
bool AreRunsIndependent(const v1::Spec& spec) {
  return !spec.has_hyperband() && !spec.metric().has_target();
}

}  // namespace

Lookahead::Lookahead(const Worker& worker, const v1::SyncRequest& request) : worker_(worker) {
  // A GPU's runs share its memory in ways that the worker learns only by trying.
  if (worker.holdings.empty() || DeviceOf(worker.profile) == Device::kGpu) return;
  Sweep& sweep = *worker.holdings.begin()->second.sweep;
  const auto is_of_sweep = [&](const auto& item) { return item.second.sweep == &sweep; };
  // Nothing tells how long a program's next run will take.
  if (sweep.workload().trial_epochs().empty() || !AreRunsIndependent(sweep.record().spec) ||
      !std::ranges::all_of(worker.holdings, is_of_sweep)) {
    return;
  }
  for (const v1::RunReport& report : request.runs()) {
    if (report.epochs().empty() || !worker.holdings.contains(report.lease().run())) continue;
    const Run& run = sweep.runs().at(report.lease().run());
    const v1::EpochReport& newest = *report.epochs().rbegin();
    if (!newest.last() && !run.trials.back().EndsBy(newest.epoch())) continue;
    completed_ += 1;
    work_ += run.demand.Work(newest.epoch());
    time_ += Seconds(SaneSeconds(newest));
  }
  if (work_ > 0 && time_ > Seconds::zero()) sweep_ = &sweep;
}

// Much of a short run's time is fixed, so a smaller run is not taken to be shorter.
Seconds Lookahead::Estimate(const Run& run) const {
  return time_ * std::max(1 / completed_, run.work / work_);
}

std::optional<Room> Lookahead::RoomForNext(const Shares& shares, const Fleet& fleet) const {
  if (sweep_ == nullptr) return std::nullopt;
  const Index slots = worker_.profile.slots();
  const Index waiting_runs = std::ssize(worker_.holdings) - slots;
  if (waiting_runs < 0 || waiting_runs >= kMostWaitingRuns) return std::nullopt;

  // A run that waits must keep no slot from another sweep, and no worker idle at the sweep's end.
  const Index wanted = sweep_->Wanted();
  const std::optional<Pool>& cores = fleet.pools().cpu;
  if (shares.wanted() != wanted || !cores || wanted <= cores->slots) return std::nullopt;

  // The runs that wait are counted against the worker's memory as if they had started.
  Room room = worker_.RoomWithout(nullptr);
  room.slots = 1;
  const OpenRuns& runs = sweep_->runs();
  const std::optional<RunQueue::Entry> next = runs.queue().Next(room, wanted, sweep_->health());
  // A run that has crashed needs an idle worker, which one with runs in hand would never be.
  if (!next || sweep_->HasSuspectFor(Room{})) return std::nullopt;

  const Seconds own = Estimate(runs.at(next->run));
  Seconds all = own;
  for (const auto& [run, holding] : worker_.holdings) {
    if (holding.sweep != sweep_ || holding.alone) return std::nullopt;
    all += Estimate(runs.at(run));
  }
  const bool is_short = own <= kMostWork && all <= kMostWork * slots;
  return is_short && shares.NextSweepFor(worker_.profile.id(), room) == sweep_ ? std::optional(room)
                                                                               : std::nullopt;
}

}  // namespace trawl::coordinator
