trawl_test(runner_test
  SOURCES program_blobs_test.cc runner_test.cc training_process_test.cc
  PRIVATE trawl_net trawl_runner trawl_spec)
