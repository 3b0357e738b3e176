# These tests need pandas, Polars and Jupyter, which have an environment of their own.
add_test(NAME python
  COMMAND ${PROJECT_SOURCE_DIR}/scripts/within.sh python --
          python -B -m pytest -q -ra -p no:cacheprovider
          --junitxml=${TRAWL_TEST_REPORTS}/python.xml ${CMAKE_CURRENT_SOURCE_DIR})
set_tests_properties(python PROPERTIES ENVIRONMENT TRAWL_BIN=${PROJECT_BINARY_DIR}/bin)
