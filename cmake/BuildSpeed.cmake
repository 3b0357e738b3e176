# Unity builds and precompiled headers. Most of Trawl's files take longer to parse their headers than
# to compile their own code, and both of these spare a file that work.

option(TRAWL_UNITY "Compile each library and test in a few large units" ON)
option(TRAWL_PRECOMPILE "Precompile the standard, protobuf and GoogleMock headers" OFF)

# Compiles a target's sources in equal units of at most 16, which bounds the time to rebuild after an
# edit. The units name their sources by relative paths, so that clones can share compiled objects.
function(trawl_unite target)
  get_target_property(sources ${target} SOURCES)
  list(LENGTH sources count)
  if(TRAWL_UNITY AND count GREATER 1)
    math(EXPR units "(${count} + 15) / 16")
    math(EXPR size "(${count} + ${units} - 1) / ${units}")
    set_target_properties(${target} PROPERTIES
      UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE ${size} UNITY_BUILD_RELOCATABLE ON)
    # GCC takes a unit's sources for headers, in which a class must not have members of local types.
    target_compile_options(${target} PRIVATE $<$<CXX_COMPILER_ID:GNU>:-Wno-subobject-linkage>)
  endif()
endfunction()

# Compiles these sources of the current folder by themselves, from nothing but their own includes.
function(trawl_compile_alone)
  set_source_files_properties(${ARGN} PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON SKIP_PRECOMPILE_HEADERS ON)
endfunction()

# Compiles a library whose speed nobody waits for in about half the time. The linker keeps the first
# copy of a template's code that it is given, so a program must name its hot libraries before this one.
function(trawl_optimise_less target)
  target_compile_options(${target} PRIVATE $<$<CONFIG:Release>:-Og>)
  if(CMAKE_CXX_COMPILER_ID STREQUAL "GNU")
    # At -Og, GCC follows too few paths to see that protobuf's headers initialise their variables.
    target_compile_options(${target} PRIVATE -Wno-maybe-uninitialized)
    if(TRAWL_PRECOMPILE AND CMAKE_SYSTEM_PROCESSOR STREQUAL "x86_64")
      # -O2 implies these, and GCC refuses headers that were precompiled with other settings.
      target_compile_options(${target} PRIVATE -mstv -munroll-only-small-loops -mvzeroupper)
    endif()
  endif()
endfunction()

# Sets `result` to whether any of the libraries that follow lets its users include Trawl's messages.
function(trawl_offers_messages result)
  set(offers OFF)
  foreach(library IN LISTS ARGN)
    if(library STREQUAL "trawl_proto")
      set(offers ON)
    elseif(NOT offers AND TARGET ${library} AND library MATCHES "^trawl_")
      get_target_property(passed_on ${library} INTERFACE_LINK_LIBRARIES)
      trawl_offers_messages(offers ${passed_on})
    endif()
  endforeach()
  set(${result} ${offers} PARENT_SCOPE)
endfunction()

# Adds the target that precompiles one set of headers. The compiler refuses a precompiled header that
# was made with other options or macros than its user's, so these follow those of Targets.cmake.
function(trawl_add_headers name for_tests with_messages)
  set(empty ${PROJECT_BINARY_DIR}/generated/empty.cc)
  file(CONFIGURE OUTPUT ${empty} CONTENT "")
  add_library(${name} OBJECT EXCLUDE_FROM_ALL ${empty})
  target_link_libraries(${name} PRIVATE trawl_options)
  target_precompile_headers(${name} PRIVATE
    <algorithm> <array> <chrono> <cmath> <filesystem> <fstream> <functional> <map> <memory> <mutex>
    <numeric> <optional> <ranges> <set> <span> <sstream> <string> <thread> <unordered_map> <vector>)
  if(with_messages)
    target_precompile_headers(${name} PRIVATE <trawl/v1/client.pb.h> <trawl/v1/worker.pb.h>)
    target_include_directories(${name} SYSTEM PRIVATE ${PROJECT_BINARY_DIR}/proto)
    target_link_libraries(${name} PRIVATE protobuf::libprotobuf)
    add_dependencies(${name} trawl_generated)
  endif()
  if(for_tests)
    target_precompile_headers(${name} PRIVATE <gmock/gmock.h>)
    target_link_libraries(${name} PRIVATE GTest::gmock)
    target_compile_options(${name} PRIVATE -O0 -fPIE)
  endif()
endfunction()

# Gives a library or a test the precompiled headers that suit what it links.
function(trawl_precompile target)
  if(NOT TRAWL_PRECOMPILE)
    return()
  endif()
  get_target_property(type ${target} TYPE)
  string(COMPARE EQUAL ${type} EXECUTABLE for_tests)
  get_target_property(libraries ${target} LINK_LIBRARIES)
  trawl_offers_messages(with_messages ${target} ${libraries})

  set(headers trawl_headers)
  if(with_messages)
    string(APPEND headers _with_messages)
  endif()
  if(for_tests)
    string(APPEND headers _for_tests)
  endif()
  if(NOT TARGET ${headers})
    trawl_add_headers(${headers} ${for_tests} ${with_messages})
  endif()
  target_precompile_headers(${target} REUSE_FROM ${headers})
endfunction()
