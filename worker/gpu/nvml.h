#pragma once

#include <string>
#include <vector>

#include "trawl/v1/sweep.pb.h"

namespace trawl::worker {

// NVML comes with NVIDIA's driver, so it is loaded at run time, and every build can use it.

// Returns the machine's cards, numbered as nvidia-smi numbers them, or none without NVML. One that
// does not answer has no UUID.
std::vector<v1::Card> ListCards();

// One card's sensors. Without NVML there are no figures, and nothing else is amiss.
class GpuSensors {
 public:
  // Takes a UUID, since NVML and CUDA may number the cards differently. Warns if it finds no card.
  explicit GpuSensors(const std::string& uuid);

  v1::GpuFigures Read() const;

 private:
  void* card_ = nullptr;
};

}  // namespace trawl::worker
