#include "coordinator/scheduler/shares.h"

#include <algorithm>
#include <set>
#include <vector>

#include "common/base/error.h"

namespace trawl::coordinator {
namespace {

struct HeldRun {
  Index run = 0;
  const Worker* worker = nullptr;
  Worker::Holding* holding = nullptr;
};

// A sweep's part of the fleet, as it will be once the runs that were asked to yield have done so.
struct Share {
  const Sweep* sweep = nullptr;
  Index last_lease = 0;
  Index promised = 0;
  std::vector<HeldRun> kept;  // The longest held last.

  Index size() const { return std::ssize(kept) + promised; }
};

// Orders shares by their size times `Sign`. Among equals, the one that has waited longest is first.
template <int Sign>
struct BySize {
  bool operator()(const Share* a, const Share* b) const {
    return std::tuple(Sign * a->size(), a->last_lease, a->sweep->position()) <
           std::tuple(Sign * b->size(), b->last_lease, b->sweep->position());
  }
};
using SmallestFirst = BySize<1>;
using LargestFirst = BySize<-1>;

// Returns a key that is equal for sweeps that may run on the same workers and take as many slots
// and cards there.
std::string LineOf(const Needs& needs) {
  if (!needs.program) return "";
  std::string line =
      Concat(needs.program->cores(), " ", needs.program->has_gpus(), " ", needs.program->gpus());
  for (const std::string& label : needs.program->labels())
    line += Concat(" ", label.size(), ":", label);
  return line;
}

// Whether `room` suits the run that a worker would be emptied for: a suspect, if there is one.
bool SuitsClaim(const Sweep& sweep, const Room& room) {
  return sweep.HasSuspectFor(Room{}) ? sweep.HasSuspectFor(room) : sweep.HasRunFor(room);
}

bool OneSlotWouldDo(const Sweep& sweep, const Worker& worker) {
  if (!sweep.workload().least_needs().MayRunOn(worker.profile)) return false;
  if (worker.holdings.empty()) return sweep.HasRunFor(worker.WholeRoom());
  return std::ranges::any_of(worker.holdings, [&](const auto& item) {
    return sweep.HasRunFor(worker.RoomWithout(&item.second));
  });
}

void CountLeases(Fleet& fleet, std::vector<Share>& shares) {
  std::map<std::string, Share*> by_id;
  for (Share& share : shares) by_id[share.sweep->id()] = &share;
  for (const auto& [id, worker] : fleet.workers()) {
    for (auto& [run, holding] : fleet.At(id).holdings) {
      const auto owner = by_id.find(holding.sweep->id());
      if (owner != by_id.end() && holding.yields_to.empty()) {
        owner->second->kept.push_back({.run = run, .worker = &worker, .holding = &holding});
      } else if (const auto heir = by_id.find(holding.yields_to); heir != by_id.end()) {
        heir->second->promised += 1;
      }
    }
  }
  for (Share& share : shares) {
    std::ranges::stable_sort(share.kept, std::ranges::greater(),
                             [](const HeldRun& held) { return held.holding->since; });
  }
}

// The run of `donor` that should yield to `needy`: one that is owed, and would leave usable room.
std::optional<Index> LeaseOwed(const Share& needy, const Share& donor, Instant now) {
  const bool far_behind = donor.size() >= needy.size() + 2;
  if (!far_behind && needy.size() > 0) return std::nullopt;
  for (Index i = std::ssize(donor.kept) - 1; i >= 0; --i) {
    const HeldRun& held = donor.kept[i];
    if (!far_behind && now - held.holding->since < Shares::kTimeSlice) return std::nullopt;
    if (held.worker->connected && donor.sweep->CanYield(held.run) &&
        needy.sweep->HasRunFor(held.worker->RoomWithout(held.holding)))
      return i;
  }
  return std::nullopt;
}

// Has runs of the largest shares yield to the smallest of `needy`, until no more are owed.
void TransferLeases(std::vector<Share>& shares, std::set<Share*, SmallestFirst> needy,
                    Instant now) {
  std::set<Share*, LargestFirst> donors;
  for (Share& share : shares) {
    if (!share.kept.empty()) donors.insert(&share);
  }
  // A share's place in both sets follows from its size.
  const auto resize = [&](Share& share, const auto& change) {
    const bool is_needy = needy.erase(&share) > 0;
    donors.erase(&share);
    change();
    if (is_needy) needy.insert(&share);
    if (!share.kept.empty()) donors.insert(&share);
  };
  const auto transfer_to = [&](Share& heir) {
    for (Share* donor : donors) {
      const std::optional<Index> held = LeaseOwed(heir, *donor, now);
      if (!held) continue;
      donor->kept[*held].holding->yields_to = heir.sweep->id();
      resize(*donor, [&] { donor->kept.erase(donor->kept.begin() + *held); });
      resize(heir, [&] { heir.promised += 1; });
      return true;
    }
    return false;
  };
  while (!needy.empty()) {
    Share& heir = **needy.begin();
    if (heir.promised >= heir.sweep->Wanted() || !transfer_to(heir)) needy.erase(&heir);
  }
}

}  // namespace

void Shares::Update(Sweep& sweep) {
  Turn& turn = turns_[sweep.position()];
  if (sweep.Wanted() > turn.wanted) NoteOpenings();
  LeaveLine(turn);
  turn.sweep = &sweep;
  turn.wanted = sweep.Wanted();
  if (turn.wanted == 0) return;
  wanted_ += turn.wanted;
  turn.line = LineOf(sweep.workload().least_needs());
  // Among equals the one that has waited longest goes, so a run that yields is not just sent back.
  turn.rank = {sweep.lease_count(), turn.last_lease, sweep.position()};
  lines_[turn.line].emplace(turn.rank, &turn);
}

void Shares::Remove(const Sweep& sweep) {
  const auto found = turns_.find(sweep.position());
  if (found == turns_.end()) return;
  LeaveLine(found->second);
  DropClaim(found->second);
  turns_.erase(found);
}

void Shares::LeaveLine(Turn& turn) {
  if (turn.wanted == 0) return;
  wanted_ -= std::exchange(turn.wanted, 0);
  const auto line = lines_.find(turn.line);
  line->second.erase(turn.rank);
  if (line->second.empty()) lines_.erase(line);
}

void Shares::DropClaim(Turn& turn) { claims_.erase(std::exchange(turn.claimed_worker, {})); }

Sweep* Shares::NextSweepFor(const std::string& worker_id, const Room& room) const {
  if (const auto claim = claims_.find(worker_id); claim != claims_.end()) {
    Sweep& claimant = *claim->second->sweep;
    if (claimant.Wanted() > 0 && SuitsClaim(claimant, room)) return &claimant;
    if (!room.idle && claimant.HasRunFor(Room{})) return nullptr;
  }
  const auto can_start = [&](const auto& place) {
    const Turn& turn = *place.second;
    // A claim keeps one of the sweep's `max_parallel` places for the run that it is for.
    const bool reserves = !turn.claimed_worker.empty() && !SuitsClaim(*turn.sweep, room);
    return turn.wanted > (reserves ? 1 : 0) && turn.sweep->HasRunFor(room);
  };
  const Turn* next = nullptr;
  for (const auto& [name, line] : lines_) {
    const Needs& needs = line.begin()->second->sweep->workload().least_needs();
    if (needs.program && !room.Takes(needs, 1)) continue;
    const auto first = std::ranges::find_if(line, can_start);
    if (first != line.end() && (next == nullptr || first->first < next->rank)) next = first->second;
  }
  return next == nullptr ? nullptr : next->sweep;
}

void Shares::CountLease(Sweep& sweep, const Lease& lease) {
  Turn& turn = turns_.at(sweep.position());
  if (lease.alone || !sweep.HasSuspectFor(Room{})) {
    turn.cramped_since.reset();
    DropClaim(turn);
  }
  turn.last_lease = ++leases_counted_;
  Update(sweep);
}

void Shares::Rebalance(Fleet& fleet, Instant now) {
  for (auto& [position, turn] : turns_) ServeCramped(turn, fleet, now);
  if (turns_.size() < 2) return;

  std::vector<Share> shares;
  shares.reserve(turns_.size());
  for (const auto& [position, turn] : turns_) {
    shares.push_back({.sweep = turn.sweep, .last_lease = turn.last_lease});
  }
  CountLeases(fleet, shares);
  std::vector<Room> vacancies;
  for (const auto& [id, worker] : fleet.workers()) {
    const std::optional<Room> room = worker.FreeRoom();
    if (room && !claims_.contains(id)) vacancies.push_back(*room);
  }
  std::set<Share*, SmallestFirst> needy;
  for (Share& share : shares) {
    const auto can_start = [&](const Room& room) { return share.sweep->HasRunFor(room); };
    if (share.sweep->Wanted() > 0 && std::ranges::none_of(vacancies, can_start))
      needy.insert(&share);
  }
  TransferLeases(shares, std::move(needy), now);
}

bool Shares::NeedsEmptyWorker(const Turn& turn, const Fleet& fleet) {
  const Sweep& sweep = *turn.sweep;
  if (sweep.HasSuspectFor(Room{})) return std::ranges::none_of(sweep.Leases(), &Lease::alone);
  if (sweep.lease_count() > 0 || sweep.Wanted() == 0) return false;
  // A claim stands while its worker empties, or smaller runs would fill that again.
  return !turn.claimed_worker.empty() ||
         std::ranges::none_of(fleet.workers(), [&](const auto& item) {
           return item.second.connected && OneSlotWouldDo(sweep, item.second);
         });
}

void Shares::ServeCramped(Turn& turn, Fleet& fleet, Instant now) {
  if (!NeedsEmptyWorker(turn, fleet)) {
    turn.cramped_since.reset();
    DropClaim(turn);
    return;
  }
  const Instant waiting_since = turn.cramped_since.value_or(now);
  turn.cramped_since = waiting_since;
  if (now - waiting_since < kTimeSlice) return;

  const Sweep& sweep = *turn.sweep;
  const auto claimed = fleet.workers().find(turn.claimed_worker);
  if (claimed == fleet.workers().end() || !claimed->second.connected ||
      !SuitsClaim(sweep, claimed->second.WholeRoom())) {
    DropClaim(turn);
    turn.claimed_worker = ChooseWorkerToEmpty(sweep, fleet);
    if (turn.claimed_worker.empty()) return;
    claims_.emplace(turn.claimed_worker, &turn);
  }
  for (auto& [run, holding] : fleet.At(turn.claimed_worker).holdings) {
    holding.yields_to = sweep.id();
  }
}

// Returns the id of the suitable worker with the fewest runs, or an empty one if none suits.
std::string Shares::ChooseWorkerToEmpty(const Sweep& sweep, const Fleet& fleet) const {
  const auto is_own = [&](const auto& item) { return item.second.sweep == &sweep; };
  const auto is_alone = [](const auto& item) { return item.second.alone; };
  const Worker* chosen = nullptr;
  for (const auto& [id, worker] : fleet.workers()) {
    if (!worker.connected || claims_.contains(id) || !SuitsClaim(sweep, worker.WholeRoom()))
      continue;
    if (std::ranges::any_of(worker.holdings, is_alone)) continue;
    // A sweep that is at its `max_parallel` must give up a run of its own.
    if (sweep.Wanted() == 0 && std::ranges::none_of(worker.holdings, is_own)) continue;
    if (chosen == nullptr || worker.holdings.size() < chosen->holdings.size()) chosen = &worker;
  }
  return chosen == nullptr ? "" : chosen->profile.id();
}

}  // namespace trawl::coordinator
