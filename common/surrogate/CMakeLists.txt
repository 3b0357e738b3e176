trawl_library(trawl_surrogate
  SOURCES distributions.cc encoding.cc gaussian_process.cc
  PUBLIC trawl_spec
  PRIVATE Boost::headers Eigen3::Eigen)
