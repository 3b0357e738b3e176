#include "worker/gpu/nvml.h"

#include <dlfcn.h>
#include <spdlog/spdlog.h>

#include <array>
#include <cstdint>

namespace trawl::worker {
namespace {

// The structs copy nvmlUtilization_t and nvmlMemory_t, so that no build needs NVIDIA's header.
struct Utilization {
  std::uint32_t kernels_percent;
  std::uint32_t memory_percent;
};
struct Memory {
  std::uint64_t total;
  std::uint64_t free;
  std::uint64_t used;
};

// Returns false if the library or the function is missing, or if the call fails.
template <typename... Arguments>
bool Call(const char* name, Arguments... arguments) {
  static void* const library = dlopen("libnvidia-ml.so.1", RTLD_NOW);
  void* const function = library == nullptr ? nullptr : dlsym(library, name);
  return function != nullptr &&
         reinterpret_cast<int (*)(Arguments...)>(function)(arguments...) == 0;
}

std::string ReadText(const char* function, void* card) {
  constexpr std::uint32_t kLongest = 96;  // As NVML_DEVICE_UUID_V2_BUFFER_SIZE, and a name's too.
  std::array<char, kLongest> text{};
  return Call(function, card, text.data(), kLongest) ? text.data() : "";
}

}  // namespace

std::vector<v1::Card> ListCards() {
  std::uint32_t count = 0;
  if (!Call("nvmlInit_v2") || !Call("nvmlDeviceGetCount_v2", &count)) return {};
  std::vector<v1::Card> cards(count);
  for (std::uint32_t index = 0; index < count; ++index) {
    void* card = nullptr;
    if (!Call("nvmlDeviceGetHandleByIndex_v2", index, &card)) continue;
    cards[index].set_uuid(ReadText("nvmlDeviceGetUUID", card));
    cards[index].set_name(ReadText("nvmlDeviceGetName", card));
  }
  return cards;
}

GpuSensors::GpuSensors(const std::string& uuid) {
  if (!Call("nvmlInit_v2") || !Call("nvmlDeviceGetHandleByUUID", uuid.c_str(), &card_)) {
    card_ = nullptr;
    spdlog::warn("NVML is missing or does not know {}, so its figures are left out", uuid);
  }
}

v1::GpuFigures GpuSensors::Read() const {
  v1::GpuFigures figures;
  if (card_ == nullptr) return figures;
  if (Utilization rates{}; Call("nvmlDeviceGetUtilizationRates", card_, &rates)) {
    figures.set_utilization(rates.kernels_percent / 100.0);
  }
  if (Memory memory{}; Call("nvmlDeviceGetMemoryInfo", card_, &memory)) {
    figures.set_memory_used_bytes(static_cast<std::int64_t>(memory.used));
    figures.set_memory_size_bytes(static_cast<std::int64_t>(memory.total));
  }
  if (std::uint32_t milliwatts = 0; Call("nvmlDeviceGetPowerUsage", card_, &milliwatts)) {
    figures.set_power_watts(milliwatts / 1000.0);
  }
  return figures;
}

}  // namespace trawl::worker
