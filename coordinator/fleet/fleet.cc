#include "coordinator/fleet/fleet.h"

#include <algorithm>
#include <utility>

namespace trawl::coordinator {

CardLoads Worker::NeighboursLoads() const {
  CardLoads loads(profile);
  for (const Worker* other : neighbours) {
    for (const auto& [run, holding] : other->holdings) {
      // Two workers that were each told to train on one card may both do so.
      if (DeviceOf(profile) == Device::kGpu && !holding.needs.program) continue;
      const bool is_gpu = DeviceOf(other->profile) == Device::kGpu;
      loads.Add(is_gpu ? std::span(&other->profile.cards(0).uuid(), 1) : holding.cards,
                holding.needs.Gpus(other->profile));
    }
  }
  return loads;
}

bool Worker::IsLent() const {
  return DeviceOf(profile) == Device::kGpu && NeighboursLoads().IsAnyTaken();
}

Index Worker::BusySlots() const {
  if (IsLent()) return profile.slots();
  Index slots = 0;
  // A worker that is known only from its leases has declared no slots.
  for (const auto& [run, holding] : holdings) slots += connected ? holding.needs.Slots(profile) : 1;
  // Runs that were granted ahead wait for a slot.
  return connected ? std::min(slots, profile.slots()) : slots;
}

Room Worker::WholeRoom() const {
  Room room = Room::Whole(profile);
  room.rival = rival;
  room.cards = NeighboursLoads();
  return room;
}

Room Worker::RoomWithout(const Holding* leaver) const {
  Room room = WholeRoom();
  for (const auto& [run, holding] : holdings) {
    if (&holding == leaver) continue;
    room.idle = false;
    room.slots -= connected ? holding.needs.Slots(profile) : 1;
    room.memory_bytes -= holding.needs.Bytes(room.device);
    room.cards.Add(holding.cards, holding.needs.Gpus(profile));
  }
  return room;
}

std::optional<Room> Worker::FreeRoom() const {
  if (!connected || BusySlots() >= profile.slots()) return std::nullopt;
  if (std::ranges::any_of(holdings, [](const auto& item) { return item.second.alone; })) {
    return std::nullopt;
  }
  return RoomWithout(nullptr);
}

double Fleet::LargestMemoryBytes(Device device) const {
  if (device == Device::kCpu) return largest_cpu_bytes_;
  return pools_.gpu ? pools_.gpu->largest_bytes : 0;
}

void Fleet::FindNeighbours() {
  std::map<std::string, std::vector<Worker*>> by_card;
  for (auto& [id, worker] : workers_) {
    worker.neighbours.clear();
    if (!worker.connected) continue;
    for (const v1::Card& card : worker.profile.cards()) {
      for (Worker* other : by_card[card.uuid()]) {
        if (other == &worker) continue;
        worker.neighbours.insert(other);
        other->neighbours.insert(&worker);
      }
      by_card[card.uuid()].push_back(&worker);
    }
  }
}

void Fleet::Survey() {
  FindNeighbours();
  connected_count_ = 0;
  largest_cpu_bytes_ = 0;
  pools_ = {};
  for (const auto& [id, worker] : workers_) {
    if (!worker.connected) continue;
    connected_count_ += 1;
    pools_.Add(worker.profile, worker.BusySlots());
    if (DeviceOf(worker.profile) == Device::kGpu) continue;
    largest_cpu_bytes_ =
        std::max(largest_cpu_bytes_, static_cast<double>(worker.profile.memory_bytes()));
  }
  for (auto& [id, worker] : workers_) worker.rival = pools_.RivalOf(DeviceOf(worker.profile));
}

Worker& Fleet::Touch(const std::string& id, Instant now) {
  Worker& worker = workers_[id];
  worker.last_heard = now;
  return worker;
}

void Fleet::Connect(Worker& worker, const v1::WorkerProfile& profile) {
  const bool same_cards = worker.profile.cards_size() == profile.cards_size();
  worker.profile = profile;
  if (!std::exchange(worker.connected, true) || !same_cards) Survey();
}

void Fleet::Disconnect(Worker& worker) {
  if (std::exchange(worker.connected, false)) Survey();
}

void Fleet::Remove(const std::string& id) {
  Disconnect(At(id));
  workers_.erase(id);
}

void Fleet::ClearHoldings() {
  for (auto& [id, worker] : workers_) worker.holdings.clear();
}

}  // namespace trawl::coordinator
