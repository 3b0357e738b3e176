trawl_test(spec_test
  SOURCES point_tree_test.cc recipes_test.cc spec_test.cc values_test.cc
  PRIVATE trawl_spec)
