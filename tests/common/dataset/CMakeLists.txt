trawl_test(dataset_test SOURCES corpus_test.cc dataset_test.cc PRIVATE trawl_dataset)
