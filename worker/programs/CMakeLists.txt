trawl_library(trawl_programs
  SOURCES checkpoint_copy.cc open_files.cc outputs.cc printed_metrics.cc printout.cc
          program_process.cc project_layout.cc run_folder.cc
          launcher.cc reaper.cc resident.cc
  PUBLIC trawl_preprocessing trawl_os
  PRIVATE nlohmann_json::nlohmann_json)
