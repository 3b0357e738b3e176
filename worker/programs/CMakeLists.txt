trawl_library(trawl_programs
  SOURCES keeper.cc printed_metrics.cc printout.cc
  PUBLIC trawl_dataset trawl_os
  PRIVATE nlohmann_json::nlohmann_json)
