trawl_library(trawl_search
  SOURCES hyperband.cc objective.cc parzen.cc searcher.cc
          space.cc stopping_rule.cc tpe.cc
  PUBLIC trawl_surrogate)
