#include "common/os/device_choice.h"

#include <charconv>

#include "common/base/error.h"
#include "common/base/text.h"

namespace trawl {

std::string DeviceChoice::ToString() const {
  if (kind != Kind::kCuda) return kind == Kind::kAuto ? "auto" : "cpu";
  return gpu ? Concat("cuda:", *gpu) : "cuda";
}

DeviceChoice ParseDeviceChoice(std::string_view text) {
  using Kind = DeviceChoice::Kind;
  if (text == "auto") return {.kind = Kind::kAuto};
  if (text == "cpu") return {.kind = Kind::kCpu};
  if (text == "cuda") return {.kind = Kind::kCuda};
  if (constexpr std::string_view kPrefix = "cuda:"; text.starts_with(kPrefix)) {
    const char* const end = text.data() + text.size();
    Index gpu = -1;
    if (std::from_chars(text.data() + kPrefix.size(), end, gpu).ptr == end && gpu >= 0) {
      return {.kind = Kind::kCuda, .gpu = gpu};
    }
  }
  throw BadInput("unknown device ", Quoted(text), "; choose from auto, cpu, cuda, cuda:N");
}

std::filesystem::path GpuModulePath(const std::filesystem::path& worker) {
  return worker.parent_path().parent_path() / "lib" / "libtrawl_cuda_plugin.so";
}

void RequireSupport(const DeviceChoice& choice, const std::filesystem::path& worker) {
  if (choice.kind != DeviceChoice::Kind::kCuda || std::filesystem::exists(GpuModulePath(worker)))
    return;
  throw BadInput(
      "--device ", choice.ToString(),
      ": this build of Trawl has no CUDA support; run 'make build-cuda' or unpack the "
      "GPU archive, or leave out --device, without which your own program gets the GPUs");
}

}  // namespace trawl
