#include "coordinator/fleet/placement.h"

#include <algorithm>
#include <cmath>

#include "common/base/error.h"
#include "common/base/text.h"
#include "common/spec/engines.h"

namespace trawl::coordinator {
namespace {

struct Choice {
  Device device;
  std::string_view reason;
};

Choice Choose(const Pool& gpu, const std::optional<Pool>& cpu, const Needs& needs) {
  if (!needs.gpu_obstacle.empty()) return {Device::kCpu, needs.gpu_obstacle};
  if (!gpu.Fits(needs)) return {Device::kCpu, "too large for any GPU's memory"};
  if (cpu && needs.libtorch && !cpu->all_have_libtorch)
    return {Device::kGpu, "not every CPU worker has LibTorch"};
  if (!cpu || !cpu->Fits(needs)) return {Device::kGpu, "no CPU worker can take them"};
  if (StepSeconds(gpu.speed, needs) < StepSeconds(cpu->speed, needs)) {
    return {Device::kGpu, "wide enough to be faster there, by the workers' measured speeds"};
  }
  return {Device::kCpu, "narrow enough to be faster there, by the workers' measured speeds"};
}

}  // namespace

double Needs::Bytes(Device device) const {
  if (device == Device::kCpu) return cpu_bytes;
  return gpu_obstacle.empty() ? gpu_bytes : std::numeric_limits<double>::infinity();
}

Index Needs::Slots(const v1::WorkerProfile& worker) const {
  return program ? CoresOfRun(*program, worker) : 1;
}

double Needs::Gpus(const v1::WorkerProfile& worker) const {
  if (program) return GpusOfRun(*program, worker);
  return DeviceOf(worker) == Device::kGpu ? 1 : 0;
}

bool Needs::MayRunOn(const v1::WorkerProfile& worker) const {
  if (!program) return !libtorch || HasLibtorch(worker);
  const auto has = [&](const std::string& label) {
    return std::ranges::count(worker.labels(), label) > 0;
  };
  return worker.allows_commands() && DeviceOf(worker) == Device::kCpu &&
         std::ranges::all_of(program->labels(), has) && program->gpus() <= worker.cards_size();
}

void Pools::Add(const v1::WorkerProfile& profile, Index busy_slots) {
  if (profile.standby_for_gpu_bytes() > 0) return;
  const Device device = DeviceOf(profile);
  std::optional<Pool>& kind = device == Device::kCpu ? cpu : gpu;
  Pool& pool = kind ? *kind : kind.emplace(Pool{.device = device});
  const auto bytes = static_cast<double>(profile.memory_bytes());
  if (bytes > pool.largest_bytes) {
    pool.largest_bytes = bytes;
    pool.speed = profile.speed();
  }
  pool.total_bytes += bytes;
  pool.slots += profile.slots();
  pool.busy_slots += busy_slots;
  if (!HasLibtorch(profile)) pool.all_have_libtorch = false;
}

Room Room::Whole(const v1::WorkerProfile& profile) {
  return {.memory_bytes = static_cast<double>(profile.memory_bytes()),
          .profile = &profile,
          .slots = profile.slots(),
          .cards = CardLoads(profile),
          .device = DeviceOf(profile)};
}

bool Room::Takes(const Needs& needs, Index waiting) const {
  if (needs.Bytes(device) > memory_bytes) return false;
  if (profile != nullptr && (needs.Slots(*profile) > slots || !needs.MayRunOn(*profile)))
    return false;
  // Nothing is known of a program's speed, so it goes wherever it may.
  if (needs.program) return profile == nullptr || cards.Choose(needs.Gpus(*profile));
  const double standby_bytes = profile == nullptr ? 0.0 : profile->standby_for_gpu_bytes();
  if (standby_bytes > 0 && needs.Bytes(Device::kGpu) <= standby_bytes) return false;
  if (!rival || !rival->Fits(needs)) return true;

  const double at_once = std::min(static_cast<double>(rival->slots),
                                  std::floor(rival->total_bytes / needs.Bytes(rival->device)));
  const double rounds =
      std::ceil(static_cast<double>(rival->busy_slots + std::max<Index>(waiting, 1)) / at_once);
  return StepSeconds(profile->speed(), needs) <= rounds * StepSeconds(rival->speed, needs);
}

int Room::Preference(const Needs& needs) const {
  if (!rival) return 0;
  if (!rival->Fits(needs)) return std::numeric_limits<int>::min();
  const int width = std::ilogb(needs.step_cost);
  return device == Device::kGpu ? -width : width;
}

std::string DescribeShortfall(double needed_bytes, double largest_worker_bytes) {
  return Concat("needs ", FormatBytes(needed_bytes), " of memory, but the largest worker has ",
                FormatBytes(largest_worker_bytes),
                "; lower neurons, layers, window or batch_size, or add a larger worker");
}

void CountPlacement(const Pools& pools, v1::Engine cpu_engine, const Needs& needs, Index runs,
                    google::protobuf::RepeatedPtrField<v1::Placement>& placements) {
  if (!pools.gpu || needs.program) return;
  const Choice choice = Choose(*pools.gpu, pools.cpu, needs);
  const auto found = std::ranges::find(placements, choice.reason, &v1::Placement::reason);
  v1::Placement& placement = found == placements.end() ? *placements.Add() : *found;
  placement.set_runs(placement.runs() + runs);
  placement.set_gpu(choice.device == Device::kGpu);
  placement.set_engine(placement.gpu() ? v1::ENGINE_LIBTORCH : cpu_engine);
  placement.set_reason(choice.reason);
}

}  // namespace trawl::coordinator
