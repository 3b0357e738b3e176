trawl_test(ingest_test
  SOURCES calendar_test.cc layout_test.cc numbers_test.cc series_test.cc spec_reader_test.cc
          sweep_input_test.cc search_space_test.cc time_forms_test.cc times_test.cc
  PRIVATE trawl_os trawl_specs)
