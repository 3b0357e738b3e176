# How Trawl's own code is compiled, and the three kinds of target that it has.

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)
add_link_options(LINKER:--as-needed)

add_library(trawl_options INTERFACE)
target_include_directories(trawl_options INTERFACE ${PROJECT_SOURCE_DIR})
target_compile_options(trawl_options INTERFACE
  -Wall -Wextra -Wshadow -Wno-missing-field-initializers $<$<BOOL:${TRAWL_WERROR}>:-Werror>
  # Results must not depend on where a compiler chooses to fuse a multiply and an add.
  -ffp-contract=off)

include(${CMAKE_CURRENT_LIST_DIR}/BuildSpeed.cmake)

# With any check for null pointers on, GCC does not take a function's address for a constant, and so
# refuses the Abseil sets in protobuf's MessageDifferencer. Only the sources that use it go without them.
function(trawl_relax_null_checks)
  if(NOT CMAKE_CXX_COMPILER_ID STREQUAL "GNU" OR NOT CMAKE_CXX_FLAGS MATCHES "-fsanitize=[^ ]*undefined")
    return()
  endif()
  foreach(source IN LISTS ARGN)
    file(STRINGS ${source} uses_differencer REGEX "^#include <.*/message_differencer.h>")
    if(uses_differencer)
      set_property(SOURCE ${source} APPEND PROPERTY COMPILE_OPTIONS
        -fno-sanitize=null,nonnull-attribute,returns-nonnull-attribute)
    endif()
  endforeach()
endfunction()

# trawl_library(NAME SOURCES ... [PUBLIC ...] [PRIVATE ...])
function(trawl_library name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "SOURCES;PUBLIC;PRIVATE")
  add_library(${name} STATIC ${arg_SOURCES})
  target_link_libraries(${name} PUBLIC ${arg_PUBLIC} PRIVATE trawl_options ${arg_PRIVATE})
  trawl_relax_null_checks(${arg_SOURCES})
  trawl_unite(${name})
  trawl_precompile(${name})
endfunction()

# trawl_program(NAME SOURCES ... [PRIVATE ...]) leaves NAME in bin/, as part of `programs`.
add_custom_target(programs)
function(trawl_program name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "SOURCES;PRIVATE")
  add_executable(${name} ${arg_SOURCES})
  target_link_libraries(${name} PRIVATE trawl_options ${arg_PRIVATE})
  target_compile_definitions(${name} PRIVATE TRAWL_VERSION="${PROJECT_VERSION}")
  set_target_properties(${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
  add_dependencies(programs ${name})
endfunction()

# scripts/run_tests.py counts the tests from the JUnit reports in this folder.
set(TRAWL_TEST_REPORTS ${PROJECT_BINARY_DIR}/test-reports)

# trawl_test(NAME SOURCES ... [PRIVATE ...])
function(trawl_test name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "SOURCES;PRIVATE")
  add_executable(${name} ${arg_SOURCES})
  target_link_libraries(${name} PRIVATE trawl_options GTest::gmock GTest::gtest_main ${arg_PRIVATE})
  target_compile_options(${name} PRIVATE -O0)  # Halves the time to compile.
  trawl_unite(${name})
  trawl_precompile(${name})
  add_test(NAME ${name} COMMAND ${name} --gtest_output=xml:${TRAWL_TEST_REPORTS}/${name}.xml)
endfunction()
