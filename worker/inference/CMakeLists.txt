trawl_library(trawl_inference
  SOURCES inference.cc
  PUBLIC trawl_spec
  PRIVATE trawl_libtorch_loader trawl_native)
