#include "worker/programs/launcher.h"

#include "worker/programs/resident.h"

namespace trawl::worker {
namespace {

// Libraries read these variables as they load, so runs that differ in one cannot share a resident.
std::string ResidentKey(const ProgramProcess::Launch& launch) {
  std::string key = launch.preload_key;
  for (const char* name : {"CUDA_VISIBLE_DEVICES", "OMP_NUM_THREADS", "TRAWL_SEED"}) {
    const auto found = launch.variables.find(name);
    key += '\n' + (found == launch.variables.end() ? "" : found->second);
  }
  return key;
}

}  // namespace

std::unique_ptr<ProgramProcess> Launcher::Start(const ProgramProcess::Launch& launch) {
  return std::make_unique<ProgramProcess>(
      launch, launch.preload_key.empty() ? nullptr : ResidentFor(launch));
}

std::shared_ptr<Resident> Launcher::ResidentFor(const ProgramProcess::Launch& launch) {
  const std::scoped_lock lock(mutex_);
  auto& [resident, last_used] = entries_[ResidentKey(launch)];
  last_used = std::chrono::steady_clock::now();
  if (!resident || resident->WasKilled()) resident = std::make_shared<Resident>(launch);
  return resident;
}

void Launcher::EvictIdle(TimePoint now) {
  // The caller also sends the runs' news, so it must not wait while a project is being copied.
  const std::unique_lock lock(mutex_, std::try_to_lock);
  if (!lock) return;
  for (auto& [key, entry] : entries_) {
    if (entry.resident.use_count() > 1) entry.last_used = now;
  }
  std::erase_if(entries_,
                [&](const auto& item) { return now - item.second.last_used > kLongestIdle; });
}

}  // namespace trawl::worker
