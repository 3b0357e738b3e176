trawl_library(trawl_fleet
  SOURCES cards.cc fleet.cc placement.cc rate_meter.cc timing_board.cc
  PUBLIC trawl_base trawl_proto
  PRIVATE trawl_spec)
