trawl_library(trawl_os
  SOURCES bundle.cc capacity.cc child_process.cc descriptor.cc device_choice.cc disk_room.cc
          file_lock.cc files.cc libtorch_module.cc mapped_file.cc new_file.cc project_manifest.cc
          run_main.cc scratch_folder.cc signal_watcher.cc state_directory.cc temporary_file.cc
  PUBLIC trawl_base Threads::Threads)
set_source_files_properties(libtorch_module.cc
  PROPERTIES COMPILE_DEFINITIONS TRAWL_VERSION="${PROJECT_VERSION}")
