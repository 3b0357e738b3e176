trawl_library(trawl_data_readers
  SOURCES array_files.cc collection.cc corpus_reader.cc files.cc path_list.cc series_reader.cc
          sources.cc splitting.cc tables.cc text_reader.cc ts_file.cc vocabulary.cc
  PUBLIC trawl_table
  PRIVATE trawl_media trawl_spec ICU::uc)
