trawl_library(trawl_sweeps
  SOURCES launch.cc sweep_importance.cc training.cc
  PUBLIC trawl_session trawl_specs trawl_view
  PRIVATE absl::cleanup)
