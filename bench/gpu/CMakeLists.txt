# A project of its own, which needs only LibTorch and nvcc. run.py builds it.
cmake_minimum_required(VERSION 3.25)
project(TrawlGpuBench LANGUAGES CXX)

option(TRAWL_CUDA "Build for a GPU as well as the CPU" ON)

# Trawl's own CMake files name their headers from here.
cmake_path(SET PROJECT_SOURCE_DIR NORMALIZE ${CMAKE_CURRENT_SOURCE_DIR}/../..)
find_package(Threads REQUIRED)
include(${PROJECT_SOURCE_DIR}/cmake/Targets.cmake)
include(${PROJECT_SOURCE_DIR}/cmake/LibTorch.cmake)
foreach(folder common/base common/data common/scoring common/preprocessing common/model worker/training
               worker/engines/libtorch)
  add_subdirectory(${PROJECT_SOURCE_DIR}/${folder} ${folder} EXCLUDE_FROM_ALL)
endforeach()

add_executable(sweep_timer agreement.cc profile.cc sweep.cc sweep_timer.cc)
target_link_libraries(sweep_timer PRIVATE trawl_options trawl_libtorch LibTorch::cpu)
# pip keeps what LibTorch needs in folders that only the loader is told of.
target_link_options(sweep_timer PRIVATE LINKER:--allow-shlib-undefined)
# LD_LIBRARY_PATH, which names PyTorch's CUDA runtime, must come before the toolkit's folder.
target_link_options(sweep_timer PRIVATE LINKER:--enable-new-dtags)
if(TRAWL_CUDA)
  target_compile_definitions(sweep_timer PRIVATE TRAWL_CUDA)
  target_link_libraries(sweep_timer PRIVATE trawl_cuda)
endif()
