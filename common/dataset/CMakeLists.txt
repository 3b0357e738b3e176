trawl_library(trawl_dataset
  SOURCES corpus.cc dataset.cc examples.cc fold.cc measures.cc metrics.cc series.cc shape.cc stored_data.cc
  PUBLIC trawl_base)
