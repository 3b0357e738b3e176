worker_proto(survey)

trawl_library(trawl_gpu
  SOURCES nvml.cc survey.cc visible_cards.cc
  PUBLIC trawl_runner trawl_survey_proto
  PRIVATE spdlog::spdlog ${CMAKE_DL_LIBS})
