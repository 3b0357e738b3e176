#include "worker/engines/native/kernels.h"

// Highway compiles the rest of this file once for each target.
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "worker/engines/native/kernels.cc"
#include "hwy/foreach_target.h"
//
#include "hwy/highway.h"
#include "worker/engines/native/dropout-inl.h"
#include "worker/engines/native/recurrence-inl.h"
#include "worker/engines/native/softmax-inl.h"
#include "worker/engines/native/update-inl.h"

HWY_BEFORE_NAMESPACE();
namespace trawl::native::HWY_NAMESPACE {
namespace {

Kernels TargetKernels() {
  return {.target = HWY_TARGET == HWY_AVX3 ? "AVX-512" : hwy::TargetName(HWY_TARGET),
          .lanes = kLanes,
          .widest_panel = kWidestTile,
          .cell = KernelsFor,
          .multiply = Multiply,
          .mask = ApplyMask,
          .softmax = Softmax,
          .transpose = Transpose,
          .add_scaled = AddScaled,
          .pour = Pour,
          .sum_of_squares = SumOfSquares,
          .update = ApplyUpdate};
}

}  // namespace
}  // namespace trawl::native::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace trawl::native {

HWY_EXPORT(TargetKernels);

Kernels BestKernels() { return HWY_DYNAMIC_DISPATCH(TargetKernels)(); }

Kernels KernelsForWidth([[maybe_unused]] Index units) {
  const Kernels best = BestKernels();
#if HWY_TARGETS & HWY_AVX2
  // A processor with wider vectors has AVX2 too.
  if (units <= N_AVX2::kLanes && best.lanes > N_AVX2::kLanes) return N_AVX2::TargetKernels();
#endif
  return best;
}

}  // namespace trawl::native
#endif
