trawl_library(trawl_trained_model
  SOURCES calendar.cc forecasts.cc guesses.cc inference.cc trained_model.cc
  PUBLIC trawl_spec
  PRIVATE trawl_os fmt::fmt)
