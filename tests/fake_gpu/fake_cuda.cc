// A GpuModule whose cards are the native engine. Files in the working directory steer it:
//
//   gpu-count      how many cards there are; without it, none
//   gpu-wrong      the check refuses card 0
//   gpu-no-graphs  the check turns graphs off, and an engine that is asked for them throws
//   gpu-room       how many engines of real runs fit at once
//   gpu-fault      the next step of a real run faults, and removes the file

#include <atomic>
#include <filesystem>
#include <fstream>
#include <limits>

#include "worker/engines/native/native_engine.h"
#include "worker/training/gpu_module.h"

namespace trawl {
namespace {

namespace fs = std::filesystem;

Index NumberIn(const char* file, Index otherwise) {
  Index number = 0;
  return std::ifstream(file) >> number ? number : otherwise;
}

// The tests' specs have a horizon, and the survey's models do not.
bool IsRealRun(const Recipe& recipe) { return recipe.model.head.outputs > 1; }

class FakeEngine final : public Engine {
 public:
  FakeEngine(const Recipe& recipe, const TrainingData& data)
      : real_(IsRealRun(recipe)), engine_(MakeNativeEngine(recipe, data, pool_)) {
    if (++live > NumberIn("gpu-room", std::numeric_limits<Index>::max()) && real_) {
      --live;
      throw OutOfGpuMemory("the fake card is full");
    }
  }
  ~FakeEngine() override { --live; }
  FakeEngine(const FakeEngine&) = delete;
  FakeEngine& operator=(const FakeEngine&) = delete;

  void Train(Batch batch, Index step) override {
    if (real_ && fs::remove("gpu-fault")) throw GpuFault("an illegal memory access");
    engine_->Train(batch, step);
  }
  double TakeLoss() override { return engine_->TakeLoss(); }
  void SetLoss(double sum) override { engine_->SetLoss(sum); }
  void Predict(Batch batch, std::span<float> forecasts) override {
    engine_->Predict(batch, forecasts);
  }
  std::vector<float> Weights() const override { return engine_->Weights(); }
  std::vector<float> Gradient() const override { return engine_->Gradient(); }
  ModelState State() const override { return engine_->State(); }
  void Restore(const ModelState& state) override { engine_->Restore(state); }

 private:
  static inline std::atomic<Index> live = 0;

  bool real_;
  CorePool pool_{1};
  std::unique_ptr<Engine> engine_;
};

class FakeModule final : public GpuModule {
 public:
  std::vector<Gpu> ListGpus() const override {
    std::vector<Gpu> gpus(NumberIn("gpu-count", 0));
    if (gpus.empty()) throw Failure("there is no NVIDIA driver");
    for (Index i = 0; i < std::ssize(gpus); ++i)
      gpus[i] = {.name = "Fake GPU", .uuid = Concat("GPU-", i)};
    return gpus;
  }

  GpuCheck Check(Index gpu) const override {
    if (gpu == 0 && fs::exists("gpu-wrong")) throw Failure("its gradient differs from the CPU's");
    return {.graph_problem = fs::exists("gpu-no-graphs") ? "a replayed step differs" : "",
            .free_bytes = 1'000'000'000};
  }

  std::unique_ptr<Engine> MakeEngine(Index /*gpu*/, bool graphs, const Recipe& recipe,
                                     const TrainingData& data) const override {
    if (graphs && fs::exists("gpu-no-graphs")) throw Failure("graphs were to be turned off");
    return std::make_unique<FakeEngine>(recipe, data);
  }
};

}  // namespace
}  // namespace trawl

const trawl::GpuModule* TrawlGpuModule() {
  static const trawl::FakeModule module;
  return &module;
}
