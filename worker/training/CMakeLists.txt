trawl_library(trawl_training
  SOURCES batches.cc candidates.cc core_pool.cc made_up.cc trainer.cc
  PUBLIC trawl_dataset trawl_model Threads::Threads)
