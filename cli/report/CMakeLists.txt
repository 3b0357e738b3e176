trawl_library(trawl_report
  SOURCES csv.cc json.cc progress.cc results_csv.cc results_table.cc summaries.cc text_table.cc
          verdict.cc words.cc
  PUBLIC trawl_spec
  PRIVATE fmt::fmt)
