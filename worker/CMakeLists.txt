add_subdirectory(training)
add_subdirectory(engines/native)
add_subdirectory(engines/libtorch)
add_subdirectory(inference)
add_subdirectory(programs)
add_subdirectory(agent)

trawl_program(trawl-worker
  SOURCES main.cc
  PRIVATE trawl_agent trawl_inference trawl_training_process trawl_native trawl_libtorch_loader
          spdlog::spdlog)
# Where the LibTorch plugin is found.
set_target_properties(trawl-worker PROPERTIES BUILD_RPATH $ORIGIN/../lib INSTALL_RPATH $ORIGIN/../lib)
