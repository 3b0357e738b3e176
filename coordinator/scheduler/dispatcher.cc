#include "coordinator/scheduler/dispatcher.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <optional>
#include <set>
#include <utility>

#include "common/base/error.h"
#include "common/net/limits.h"
#include "common/spec/search.h"
#include "coordinator/scheduler/lookahead.h"

namespace trawl::coordinator {
namespace {

void ValidateProfile(const v1::WorkerProfile& profile) {
  if (profile.protocol() != kProtocolVersion) {
    throw BadInput("this worker is version ", Quoted(profile.version()), " with protocol ",
                   profile.protocol(),
                   ", and the coordinator is version '" TRAWL_VERSION "' with protocol ",
                   kProtocolVersion, "; run the same version of Trawl on both");
  }
  if (profile.id().empty() || profile.slots() < 1 || profile.memory_bytes() < 1) {
    throw BadInput("a worker must declare an id, at least one slot and some memory");
  }
  for (const double seconds :
       {profile.speed().seconds_per_step(), profile.speed().seconds_per_cost()}) {
    if (!std::isfinite(seconds) || seconds < 0) throw BadInput("a worker's speed must be finite");
  }
  // A profile is copied to trials and to the labels of metrics.
  constexpr std::size_t kMostBytes = 1000;
  constexpr std::size_t kMostCardBytes = 200;
  constexpr int kMostCards = 64;
  if (profile.cards_size() > kMostCards)
    throw BadInput("a worker may offer at most ", kMostCards, " cards; set CUDA_VISIBLE_DEVICES");
  if (profile.ByteSizeLong() > kMostBytes + (kMostCardBytes * profile.cards_size())) {
    throw BadInput("a worker's name, labels and description may take at most ", kMostBytes,
                   " bytes");
  }
}

std::vector<Sweep*> SweepsOf(const Worker& worker) {
  std::vector<Sweep*> sweeps;
  for (const auto& [run, holding] : worker.holdings) {
    if (std::ranges::count(sweeps, holding.sweep) == 0) sweeps.push_back(holding.sweep);
  }
  return sweeps;
}

// Ends the worker's leases that `response` does not renew. One that the worker did not mention was
// granted in an answer that never reached it.
void ReleaseUnrenewed(Worker& worker, const v1::SyncResponse& response) {
  std::set<Index> renewed;
  for (const v1::SyncResponse::Verdict& verdict : response.verdicts()) {
    if (!verdict.stop()) renewed.insert(verdict.lease().run());
  }
  for (const auto& [run, holding] : worker.holdings) {
    if (!renewed.contains(run)) holding.sweep->Release(run);
  }
  std::erase_if(worker.holdings, [&](const auto& item) { return !renewed.contains(item.first); });
}

// `room` must take the run.
void LendCards(const Room& room, Worker::Holding& holding, v1::TrainingJob& job) {
  holding.cards =
      room.cards.Choose(holding.needs.Gpus(*room.profile)).value_or(std::vector<std::string>());
  job.mutable_cards()->Assign(holding.cards.begin(), holding.cards.end());
}

// Leases the sweep's next run for `room` to the worker. Returns false if Sweep::Grant gives none.
bool GrantRun(Sweep& sweep, Worker& worker, const Room& room, Shares& shares, Instant now,
              v1::SyncResponse& response) {
  std::optional<v1::TrainingJob> job = sweep.Grant(room, worker.profile, now);
  if (!job) return false;
  const Lease lease = sweep.runs().at(job->lease().run()).lease();
  worker.Hold(sweep, lease, now);
  if (job->has_program()) LendCards(room, worker.holdings.at(lease.run), *job);
  shares.CountLease(sweep, lease);
  *response.add_training_jobs() = *std::move(job);
  return true;
}

}  // namespace

v1::SyncResponse Dispatcher::Sync(const v1::SyncRequest& request, Instant now,
                                  std::vector<Sweep*>& changed) {
  const v1::WorkerProfile& profile = request.worker();
  ValidateProfile(profile);
  v1::SyncResponse response;
  response.set_lease_seconds(lease_time_.count());

  Worker& worker = fleet_.Touch(profile.id(), now);
  if (request.sequence() <= worker.sequence) return response;
  worker.sequence = request.sequence();
  if (!worker.connected) {
    context_.events.push_back(
        {.text = Concat("worker ", Quoted(profile.name()), " joined, with ",
                        FormatCount(profile.slots(), "slot"), " and ",
                        FormatBytes(static_cast<double>(profile.memory_bytes())))});
  }
  fleet_.Connect(worker, profile);
  worker.figures = request.figures();
  worker.sample_rate.Add(now, 0);

  ReviveLeases(worker, request, now);
  changed = SweepsOf(worker);
  const Lookahead lookahead(worker, request);
  for (const v1::RunReport& report : request.runs()) {
    *response.add_verdicts() = Judge(worker, report, now);
  }
  for (const v1::TimingReport& report : request.timings()) timings_.Accept(profile, report);

  if (request.leaving()) {
    // The worker stays on record until it expires, so that a request that this one overtook is
    // ignored.
    fleet_.Disconnect(worker);
    context_.events.push_back(
        {.text = Concat("worker ", Quoted(profile.name()), " left, and handed back ",
                        FormatCount(std::ssize(worker.holdings), "run"))});
    timings_.Excuse(profile.id());
    for (v1::SyncResponse::Verdict& verdict : *response.mutable_verdicts()) verdict.set_stop(true);
    ReleaseUnrenewed(worker, response);
  } else {
    ReleaseUnrenewed(worker, response);
    for (Sweep* sweep : changed) sweeps_.Update(*sweep);
    GrantRuns(worker, now, response);
    while (const std::optional<Room> room = lookahead.RoomForNext(sweeps_.shares(), fleet_))
      GrantRun(*lookahead.sweep(), worker, *room, sweeps_.shares(), now, response);
    std::ranges::copy(SweepsOf(worker), std::back_inserter(changed));
    for (v1::TimingJob& job : timings_.TakeJobsFor(profile.id())) {
      *response.add_timing_jobs() = std::move(job);
    }
  }
  return response;
}

void Dispatcher::ExpireSilentWorkers(Instant now) {
  std::vector<std::string> silent;
  for (const auto& [id, worker] : fleet_.workers()) {
    if (now - worker.last_heard >= lease_time_) silent.push_back(id);
  }
  for (const std::string& id : silent) {
    const Worker& worker = fleet_.At(id);
    if (worker.connected || !worker.holdings.empty()) {
      const std::string& name = worker.profile.name().empty() ? id : worker.profile.name();
      context_.events.push_back(
          {.kind = Event::Kind::kWorkerLost,
           .text = Concat("worker ", Quoted(name), " was lost: it has been silent for ",
                          FormatDuration(now - worker.last_heard), ", and held ",
                          FormatCount(std::ssize(worker.holdings), "run"))});
    }
    context_.counts.leases_expired += std::ssize(worker.holdings);
    for (const auto& [run, holding] : worker.holdings) holding.sweep->Expire(run);
    timings_.Excuse(id);
    fleet_.Remove(id);
  }
}

// A worker that slept, or was cut off, goes on with the runs that no other has taken meanwhile.
void Dispatcher::ReviveLeases(Worker& worker, const v1::SyncRequest& request, Instant now) {
  for (const v1::RunReport& report : request.runs()) {
    if (worker.holdings.contains(report.lease().run())) continue;
    Sweep* const sweep = sweeps_.Find(report.lease().sweep());
    if (sweep != nullptr && sweep->Revive(report.lease(), worker.profile))
      worker.Hold(*sweep, sweep->runs().at(report.lease().run()).lease(), now);
  }
}

v1::SyncResponse::Verdict Dispatcher::Judge(Worker& worker, const v1::RunReport& report,
                                            Instant now) const {
  v1::SyncResponse::Verdict verdict;
  *verdict.mutable_lease() = report.lease();
  verdict.set_stop(true);

  const Index run = report.lease().run();
  const auto holding = worker.holdings.find(run);
  if (holding == worker.holdings.end()) return verdict;
  Sweep& sweep = *holding->second.sweep;
  if (sweep.id() != report.lease().sweep()) return verdict;
  if (sweep.runs().at(run).record.lease_number != report.lease().number()) return verdict;

  const Sweep::Receipt receipt = sweep.Accept(report, worker.profile, now);
  worker.sample_rate.Add(now, static_cast<double>(receipt.new_samples));
  if (receipt.lease_over) {
    worker.holdings.erase(holding);
  } else {
    verdict.set_stop(false);
    holding->second.cards.assign(report.cards().begin(), report.cards().end());
    verdict.set_yield(sweeps_.IsPaused(sweep) ||
                      (!holding->second.yields_to.empty() && sweep.CanYield(run)));
    *verdict.mutable_cutoff() = sweep.weights().CutoffFor(sweep.runs().at(run).record);
  }
  return verdict;
}

void Dispatcher::ReleaseAll(Sweep& sweep) {
  for (const Lease& lease : sweep.Leases()) {
    fleet_.At(lease.worker_id).holdings.erase(lease.run);
    sweep.Release(lease.run);
    sweeps_.shares().NoteOpenings();
  }
}

void Dispatcher::GrantRuns(Worker& worker, Instant now, v1::SyncResponse& response) {
  // A searcher that learns takes milliseconds over a point, so a wide worker fills up over several
  // calls, and others are answered in between.
  constexpr Index kMostLearnedGrants = 8;
  Index learned_grants = 0;
  while (const std::optional<Room> room = worker.FreeRoom()) {
    Sweep* const sweep = sweeps_.shares().NextSweepFor(worker.profile.id(), *room);
    if (sweep == nullptr) return;
    if (LearnsFromResults(sweep->record().spec) && ++learned_grants > kMostLearnedGrants) return;
    if (!GrantRun(*sweep, worker, *room, sweeps_.shares(), now, response)) {
      sweeps_.Update(*sweep);
      sweeps_.shares().NoteOpenings();
    }
  }
}

bool Dispatcher::HasWorkFor(const std::string& worker_id) const {
  if (timings_.HasJobFor(worker_id)) return true;
  const auto known = fleet_.workers().find(worker_id);
  // Only a Sync can tell what a stranger has room for.
  const std::optional<Room> room =
      known == fleet_.workers().end() ? Room{} : known->second.FreeRoom();
  return room && sweeps_.shares().NextSweepFor(worker_id, *room) != nullptr;
}

Index Dispatcher::TakeOpenings() {
  const Index runs = sweeps_.shares().TakeOpenings();
  return std::exchange(has_new_timings_, false) ? std::numeric_limits<Index>::max() : runs;
}

Index Dispatcher::RequestTimings(v1::TimingJob job) {
  std::set<std::string> connected;
  const Needs needs{.libtorch = job.engine() == v1::ENGINE_LIBTORCH};
  for (const auto& [id, worker] : fleet_.workers()) {
    if (worker.connected && DeviceOf(worker.profile) == Device::kCpu &&
        needs.MayRunOn(worker.profile))
      connected.insert(id);
  }
  has_new_timings_ = true;
  return timings_.Post(std::move(job), connected);
}

}  // namespace trawl::coordinator
