#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "common/base/integers.h"
#include "trawl/v1/sweep.pb.h"

// How a machine's GPUs are shared among the runs of programs.

namespace trawl::coordinator {

// Returns the cards that each run has on this worker: a whole number, or a share of one.
double GpusOfRun(const v1::Program& program, const v1::WorkerProfile& worker);

// Returns the cores that each run has on this worker. A run with a GPU needs several to feed it.
Index CoresOfRun(const v1::Program& program, const v1::WorkerProfile& worker);

// How much of each of a worker's cards is taken.
class CardLoads {
 public:
  CardLoads() = default;
  // `worker` must outlive this.
  explicit CardLoads(const v1::WorkerProfile& worker);

  // Counts a run that has `gpus` on these cards. A card that is not the worker's is ignored.
  void Add(std::span<const std::string> uuids, double gpus);
  bool IsAnyTaken() const;

  // Returns the UUIDs of the least loaded cards, or nothing if they lack the room for `gpus`.
  std::optional<std::vector<std::string>> Choose(double gpus) const;

 private:
  struct Load {
    const std::string* uuid = nullptr;
    double taken = 0;
  };

  std::vector<Load> loads_;
};

}  // namespace trawl::coordinator
