foreach(source sitecustomize.py trawl_wandb.py trawl_wandb_recorder.py restore_pythonpath.sh)
  cmake_path(GET source STEM module)
  file(READ bridge/${source} ${module})
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS bridge/${source})
endforeach()
configure_file(bridge_sources.h.in ${PROJECT_BINARY_DIR}/generated/worker/programs/bridge_sources.h
  @ONLY)

trawl_library(trawl_programs
  SOURCES checkpoint_copy.cc harvest.cc launcher.cc metrics_file.cc open_files.cc outputs.cc
          path_kinds.cc printed_metrics.cc printout.cc program_process.cc program_text.cc
          project_layout.cc reaper.cc recorded_metrics.cc resident.cc run_folder.cc wandb_bridge.cc
  PUBLIC trawl_preprocessing trawl_os
  PRIVATE nlohmann_json::nlohmann_json)
target_include_directories(trawl_programs SYSTEM PRIVATE ${PROJECT_BINARY_DIR}/generated)
