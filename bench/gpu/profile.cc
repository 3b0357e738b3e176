#include "bench/gpu/profile.h"

#include <torch/csrc/autograd/profiler_kineto.h>

#include <algorithm>
#include <functional>
#include <map>
#include <set>

namespace trawl::bench {

std::vector<ProfileEntry> Profile(const libtorch::Device& device, const libtorch::Work& work) {
  namespace profiler = torch::autograd::profiler;
  using torch::profiler::impl::ActivityType;
  const torch::profiler::impl::ProfilerConfig config(torch::profiler::impl::ProfilerState::KINETO);
  const std::set activities{device.is_card() ? ActivityType::CUDA : ActivityType::CPU};
  profiler::prepareProfiler(config, activities);
  profiler::enableProfiler(config, activities);
  work();
  const auto result = profiler::disableProfiler();

  std::map<std::string, ProfileEntry> by_name;
  for (const profiler::KinetoEvent& event : result->events()) {
    if (event.deviceType() != (device.is_card() ? c10::kCUDA : c10::kCPU)) continue;
    ProfileEntry& entry = by_name[event.name()];
    ++entry.calls;
    entry.time += std::chrono::nanoseconds(event.durationNs());
  }
  std::vector<ProfileEntry> entries;
  entries.reserve(by_name.size());
  for (const auto& [name, entry] : by_name) entries.push_back({name, entry.calls, entry.time});
  std::ranges::sort(entries, std::greater(), &ProfileEntry::time);
  return entries;
}

}  // namespace trawl::bench
