trawl_test(programs_test
  SOURCES checkpoint_copy_test.cc metrics_file_test.cc outputs_test.cc printout_test.cc
          program_text_test.cc recorded_metrics_test.cc
  PRIVATE trawl_programs)
