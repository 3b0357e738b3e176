trawl_library(trawl_view
  SOURCES activity.cc findings.cc importance.cc json.cc problems.cc ranking.cc verdict.cc words.cc
  PUBLIC trawl_inspection trawl_project trawl_spec trawl_surrogate
  PRIVATE fmt::fmt)
