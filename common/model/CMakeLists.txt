trawl_library(trawl_model
  SOURCES architecture.cc checkpoint.cc cost.cc layout.cc partition.cc weights.cc
  PUBLIC trawl_base)
