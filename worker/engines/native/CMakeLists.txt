trawl_library(trawl_native
  SOURCES classifier.cc dense.cc forecast_loss.cc forecaster.cc gradient_sum.cc head.cc kernels.cc
          linear_path.cc matrix.cc native_engine.cc padded_layout.cc parameters.cc recurrence.cc
          sampled_softmax.cc scaled_windows.cc stack.cc writer.cc
  PUBLIC trawl_training hwy::hwy)
# Highway includes this file again for each instruction set.
trawl_compile_alone(kernels.cc)

# The plain loops around the kernels have lengths that -O2 alone would not vectorise.
target_compile_options(trawl_native PRIVATE -ftree-vectorize)

# Leaves AVX-512, AVX2, SSE2 and NEON. The other x86 targets add nothing that the kernels use, and
# SVE's vectors cannot be kept in the arrays that make up a tile.
set(unused_targets HWY_AVX10_2 HWY_AVX3_SPR HWY_AVX3_ZEN4 HWY_AVX3_DL HWY_SSE4 HWY_SSSE3
                   HWY_ALL_SVE HWY_NEON_BF16)
list(JOIN unused_targets "|" unused_targets)
target_compile_definitions(trawl_native PUBLIC "HWY_DISABLED_TARGETS=(${unused_targets})")

# Unless their tiles stay in registers, a sanitizer checks every multiply's operands. The checks of
# pointers take each vector's address, which prevents that; reads and writes are checked all the same.
if(CMAKE_CXX_FLAGS MATCHES "-fsanitize")
  set_source_files_properties(kernels.cc PROPERTIES COMPILE_OPTIONS
    "-O3;-fno-sanitize=null,alignment,object-size,pointer-overflow;-fno-sanitize-address-use-after-scope")
endif()
