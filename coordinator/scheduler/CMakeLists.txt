trawl_library(trawl_scheduler
  SOURCES census.cc dispatcher.cc lookahead.cc scheduler.cc shares.cc stragglers.cc sweep_table.cc
          waiting.cc
  PUBLIC trawl_sweep
  PRIVATE trawl_net)
set_source_files_properties(dispatcher.cc
  PROPERTIES COMPILE_DEFINITIONS TRAWL_VERSION="${PROJECT_VERSION}")
