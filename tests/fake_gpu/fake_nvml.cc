// NVML for a machine whose cards are those of fake_cuda.cc. The second has no power sensor.

#include <array>
#include <cstdint>
#include <cstdio>
#include <fstream>
#include <string_view>

namespace {

constexpr int kNotSupported = 3;
constexpr int kNotFound = 6;

std::array<std::uint32_t, 2> cards{0, 1};

}  // namespace

// NOLINTBEGIN(readability-identifier-naming): the names are NVML's.
extern "C" {

int nvmlInit_v2() { return 0; }

int nvmlDeviceGetCount_v2(std::uint32_t* count) {
  std::ifstream("gpu-count") >> *count;
  return 0;
}

int nvmlDeviceGetHandleByIndex_v2(std::uint32_t index, std::uint32_t** card) {
  *card = &cards.at(index);
  return 0;
}

int nvmlDeviceGetUUID(const std::uint32_t* card, char* uuid, std::uint32_t length) {
  std::snprintf(uuid, length, "GPU-%u", *card);
  return 0;
}

int nvmlDeviceGetName(const std::uint32_t* /*card*/, char* name, std::uint32_t length) {
  std::snprintf(name, length, "Fake GPU");
  return 0;
}

int nvmlDeviceGetHandleByUUID(const char* uuid, std::uint32_t** card) {
  const std::string_view name(uuid);
  if (name != "GPU-0" && name != "GPU-1") return kNotFound;
  *card = &cards.at(name.back() - '0');
  return 0;
}

int nvmlDeviceGetUtilizationRates(const std::uint32_t* card, std::array<std::uint32_t, 2>* rates) {
  *rates = {80 + *card, 5};
  return 0;
}

int nvmlDeviceGetMemoryInfo(const std::uint32_t* /*card*/, std::array<std::uint64_t, 3>* bytes) {
  *bytes = {3'000'000'000, 2'000'000'000, 1'000'000'000};
  return 0;
}

int nvmlDeviceGetPowerUsage(const std::uint32_t* card, std::uint32_t* milliwatts) {
  if (*card == 1) return kNotSupported;
  *milliwatts = 120'500;
  return 0;
}
}
// NOLINTEND(readability-identifier-naming)
