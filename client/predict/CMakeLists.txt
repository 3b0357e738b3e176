trawl_library(trawl_predict
  SOURCES adjusted_rows.cc anomalies.cc backtest.cc forecasts.cc guesses.cc
          intervals.cc known_notes.cc prediction.cc trained_model.cc
  PUBLIC trawl_specs
  PRIVATE trawl_os trawl_session trawl_view fmt::fmt)
