trawl_library(trawl_terminal
  SOURCES csv.cc predictions.cc progress.cc results.cc results_csv.cc results_table.cc summaries.cc
          events.cc text_table.cc
  PUBLIC trawl_models
  PRIVATE fmt::fmt nlohmann_json::nlohmann_json)
