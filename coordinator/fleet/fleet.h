#pragma once

#include <limits>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "coordinator/fleet/clock.h"
#include "coordinator/fleet/placement.h"
#include "coordinator/fleet/rate_meter.h"
#include "trawl/v1/sweep.pb.h"

namespace trawl::coordinator {

class Sweep;  // The fleet only remembers whose runs it holds, and never looks inside one.

using WorkerIds = std::set<std::string>;

// A run that a worker holds.
struct Lease {
  Index run = 0;
  std::string worker_id;
  Needs needs;
  bool alone = false;  // The run has crashed, and so has the worker to itself.
};

// How long a machine that has left may take to come back, or to be replaced by its like.
inline constexpr Seconds kReplacementTime(600);

struct Worker {
  struct Holding {
    Sweep* sweep = nullptr;
    Needs needs;
    bool alone = false;
    Instant since;
    std::string yields_to;           // The sweep that it must make room for, if any.
    std::vector<std::string> cards;  // Their UUIDs.
  };

  // False if it has said goodbye, or is known only from leases that predate a restart.
  bool connected = false;
  v1::WorkerProfile profile;
  v1::WorkerFigures figures;
  Index sequence = std::numeric_limits<Index>::min();  // Of its latest request.
  Instant last_heard;
  std::map<Index, Holding> holdings;  // By run.
  RateMeter sample_rate;
  std::optional<Pool> rival;  // As of the last survey.
  // The other connected workers that have one of its cards, such as a machine's cores and its GPUs.
  std::set<const Worker*> neighbours;

  void Hold(Sweep& sweep, const Lease& lease, Instant now) {
    holdings[lease.run] = {
        .sweep = &sweep, .needs = lease.needs, .alone = lease.alone, .since = now};
  }

  // A GPU whose card is lent to a program has no slot free.
  Index BusySlots() const;
  // Returns the room that it would have if it held no run.
  Room WholeRoom() const;
  // Returns the room that its runs leave, were `leaver` to go. `leaver` may be null.
  Room RoomWithout(const Holding* leaver) const;
  // Returns nothing if the worker can take no further run.
  std::optional<Room> FreeRoom() const;

 private:
  CardLoads NeighboursLoads() const;
  bool IsLent() const;
};

// The workers heard from within a lease's time. None of this is stored: heartbeats rebuild it.
class Fleet {
 public:
  // The workers are listed by id. References stay valid until that worker is removed.
  const std::map<std::string, Worker>& workers() const { return workers_; }
  Index connected_count() const { return connected_count_; }
  // Returns the most memory of any connected worker with that device, or 0 if there is none.
  double LargestMemoryBytes(Device device) const;
  // The pools are as the last survey found them.
  const Pools& pools() const { return pools_; }

  // Sums the workers up. It visits each, so it is for a timer, and for when one comes or goes.
  void Survey();

  // Adds the worker if it is new, as one not yet connected.
  Worker& Touch(const std::string& id, Instant now);
  Worker& At(const std::string& id) { return workers_.at(id); }
  void Connect(Worker& worker, const v1::WorkerProfile& profile);
  void Disconnect(Worker& worker);
  void Remove(const std::string& id);
  void ClearHoldings();

 private:
  void FindNeighbours();

  std::map<std::string, Worker> workers_;
  Index connected_count_ = 0;
  double largest_cpu_bytes_ = 0;  // Unlike the pool's, this counts those on standby.
  Pools pools_;
};

}  // namespace trawl::coordinator
