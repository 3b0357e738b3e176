#include <iostream>

#include "worker/engines/libtorch/check.h"
#include "worker/engines/libtorch/cuda/cuda_device.h"

namespace trawl::libtorch {
namespace {

void WarnOfNoGraph(const std::string& reason) {
  std::cerr << Concat("warning: a run goes on without CUDA graphs, more slowly: ", reason, '\n');
}

class CudaModule final : public GpuModule {
 public:
  std::vector<Gpu> ListGpus() const override { return ListCudaGpus(); }

  GpuCheck Check(Index gpu) const override { return CheckDevice(CudaDevice(gpu)); }

  std::unique_ptr<Engine> MakeEngine(Index gpu, bool graphs, const Recipe& recipe,
                                     const TrainingData& data) const override {
    return MakeLibtorchEngine(
        recipe, data,
        {.device = &CudaDevice(gpu), .graphs = {.enabled = graphs, .on_failure = WarnOfNoGraph}});
  }
};

}  // namespace
}  // namespace trawl::libtorch

const trawl::GpuModule* TrawlGpuModule() {
  static const trawl::libtorch::CudaModule module;
  return &module;
}
