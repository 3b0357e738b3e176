#pragma once

#include <chrono>
#include <string>
#include <vector>

#include "worker/engines/libtorch/device.h"

namespace trawl::bench {

// All the calls of one kernel, copy or operator.
struct ProfileEntry {
  std::string name;
  Index calls = 0;
  std::chrono::nanoseconds time{};
};

// Calls `work` under LibTorch's profiler, and returns what ran meanwhile, the longest first. For a
// card that is the kernels and copies of every stream. For the CPU it is the operators of the
// calling thread, and an operator's time includes that of the ones that it calls.
std::vector<ProfileEntry> Profile(const libtorch::Device& device, const libtorch::Work& work);

}  // namespace trawl::bench
