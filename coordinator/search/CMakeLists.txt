trawl_library(trawl_search
  SOURCES bayes.cc expected_improvement.cc hyperband.cc objective.cc parzen.cc
          patient_hyperband.cc searcher.cc space.cc stopping_rule.cc
  PUBLIC trawl_surrogate)
