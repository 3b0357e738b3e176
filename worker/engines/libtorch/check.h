#pragma once

#include <string>

#include "worker/engines/libtorch/libtorch_engine.h"
#include "worker/training/gpu_module.h"

namespace trawl::libtorch {

// Rounding in float32 stays well below this, and a wrong weight, mask or rate goes far above it.
inline constexpr double kCheckTolerance = 1e-3;

// Where an engine is furthest from the reference.
struct Difference {
  double relative = 0;  // Infinite if the engine's numbers are not finite.
  std::string what;     // Such as "the gradient of layer0.kernel".
};

// Trains on made-up data for a dozen steps, of full and short batches, both with these options and
// on the CPU in double precision. Compares the loss, the last gradient, how far the weights have
// moved, and predictions.
Difference CompareWithCpu(const Recipe& recipe, const LibtorchOptions& options);

// Does what GpuModule::Check promises, on any device.
GpuCheck CheckDevice(Device& device);

}  // namespace trawl::libtorch
