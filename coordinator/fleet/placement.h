#pragma once

#include <cstdint>
#include <limits>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "common/base/integers.h"
#include "coordinator/fleet/cards.h"
#include "trawl/v1/sweep.pb.h"

// Which kind of device should train a run.

namespace trawl::coordinator {

enum class Device : std::uint8_t { kCpu, kGpu };

inline Device DeviceOf(const v1::WorkerProfile& profile) {
  return profile.gpu().empty() ? Device::kCpu : Device::kGpu;
}

// What decides where a run can go, and where it is fastest.
struct Needs {
  double cpu_bytes = 0;
  double gpu_bytes = 0;
  // The TrainingCost of a batch, for each time step that waits on the one before. A GPU takes some
  // microseconds for even the smallest step, so it gains the most on the widest.
  double step_cost = 1;
  std::string_view gpu_obstacle;               // Static text for the user, if no GPU may train it.
  std::shared_ptr<const v1::Program> program;  // If that is what it runs.
  bool libtorch = false;                       // It cannot train on the native engine.

  // Returns how many of a worker's slots the run takes.
  Index Slots(const v1::WorkerProfile& worker) const;
  // Returns how much of a worker's cards the run takes. One on a GPU's own worker keeps programs
  // off that card.
  double Gpus(const v1::WorkerProfile& worker) const;
  // A program runs on a machine's cores, even if it is given cards.
  bool MayRunOn(const v1::WorkerProfile& worker) const;
  // Infinite for a device that may not train it.
  double Bytes(Device device) const;
};

inline double StepSeconds(const v1::Speed& speed, const Needs& needs) {
  return speed.seconds_per_step() + (speed.seconds_per_cost() * needs.step_cost);
}

// The workers of one kind, but for those on standby.
struct Pool {
  Device device = Device::kCpu;
  // `largest_bytes` and `speed` are of the worker with the most memory. Judging each pool by one
  // real worker means that no run is ever left by both to the other.
  double largest_bytes = 0;
  v1::Speed speed;
  double total_bytes = 0;
  Index slots = 0;
  Index busy_slots = 0;
  bool all_have_libtorch = true;  // If not, no run that needs LibTorch is left to this pool.

  bool Fits(const Needs& needs) const {
    return needs.Bytes(device) <= largest_bytes && (all_have_libtorch || !needs.libtorch);
  }
};

struct Pools {
  std::optional<Pool> cpu;
  std::optional<Pool> gpu;

  void Add(const v1::WorkerProfile& profile, Index busy_slots);
  const std::optional<Pool>& RivalOf(Device device) const {
    return device == Device::kCpu ? gpu : cpu;
  }
};

// What a worker could give to one more run. The default takes anything.
struct Room {
  // Returns the room of a worker that holds no run. `profile` must outlive it.
  static Room Whole(const v1::WorkerProfile& profile);

  // Whether the run fits, and would not end sooner by waiting for the rival pool, were there
  // `waiting` runs like it.
  bool Takes(const Needs& needs, Index waiting) const;
  // Lower for the runs that this device should start first: those at which it beats its rival by
  // the most. So GPUs work from the widest down, CPUs from the narrowest up, and they meet.
  int Preference(const Needs& needs) const;

  double memory_bytes = std::numeric_limits<double>::infinity();
  const v1::WorkerProfile* profile = nullptr;
  Index slots = 0;   // Of those in `profile`.
  bool idle = true;  // It holds no other run.
  CardLoads cards;
  Device device = Device::kCpu;
  std::optional<Pool> rival;  // The other kind of device. Only a room with a `profile` has one.
};

// Tells the user, as in "needs 12 GB of memory, but the largest worker has 4 GB; lower ...".
std::string DescribeShortfall(double needed_bytes, double largest_worker_bytes);

// Tells the user what to do when a sweep needs LibTorch and no worker has it.
inline constexpr std::string_view kNoWorkerHasLibtorch =
    "No worker has LibTorch, which images and 'engine: libtorch' need; give one the add-on "
    "trawl_libtorch (in a checkout, run 'make build') and start it again.";

// Adds `runs` runs to the entry of `placements` that they belong in; nothing without a GPU.
void CountPlacement(const Pools& pools, v1::Engine cpu_engine, const Needs& needs, Index runs,
                    google::protobuf::RepeatedPtrField<v1::Placement>& placements);

}  // namespace trawl::coordinator
