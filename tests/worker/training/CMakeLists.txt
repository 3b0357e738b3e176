trawl_test(training_test
  SOURCES batches_test.cc linear_fit_test.cc training_loop_test.cc training_test.cc
  PRIVATE trawl_native trawl_training)
