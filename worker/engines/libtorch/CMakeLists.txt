trawl_library(trawl_libtorch
  SOURCES card_errors.cc check.cc check_cases.cc cpu_device.cc flat_layout.cc libtorch_engine.cc
          model.cc step_queue.cc stream_threads.cc
  PUBLIC trawl_training
  PRIVATE LibTorch::cpu)
# Only this file includes LibTorch's headers, for which an edit of the others need not wait.
trawl_compile_alone(model.cc)

add_library(trawl_libtorch_plugin MODULE plugin.cc)
target_link_libraries(trawl_libtorch_plugin PRIVATE trawl_options trawl_libtorch)

trawl_library(trawl_libtorch_loader
  SOURCES loader.cc
  PUBLIC trawl_training
  PRIVATE trawl_os ${CMAKE_DL_LIBS})
add_dependencies(programs trawl_libtorch_plugin)

if(TRAWL_CUDA)
  add_subdirectory(cuda)
  add_dependencies(programs trawl_cuda_plugin)
endif()
