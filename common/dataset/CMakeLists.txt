trawl_library(trawl_dataset
  SOURCES chance.cc corpus.cc dataset.cc examples.cc fold.cc measures.cc metrics.cc profile.cc
          repetition.cc season.cc series.cc series_blocks.cc shape.cc stored_data.cc
          training_data.cc
  PUBLIC trawl_base)
