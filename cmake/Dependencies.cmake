find_package(Threads REQUIRED)
find_package(OpenSSL REQUIRED)
find_package(Protobuf CONFIG REQUIRED)
find_package(gRPC CONFIG REQUIRED)
find_package(CLI11 CONFIG REQUIRED)
find_package(fmt CONFIG REQUIRED)
find_package(hwy CONFIG REQUIRED)
find_package(nlohmann_json CONFIG REQUIRED)
find_package(prometheus-cpp CONFIG REQUIRED)
find_package(spdlog CONFIG REQUIRED)
include(${CMAKE_CURRENT_LIST_DIR}/LibTorch.cmake)

# All three programs use CLI11. Where its definitions are in headers of their own, they are compiled once.
get_target_property(cli11_folder CLI11::CLI11 INTERFACE_INCLUDE_DIRECTORIES)
file(GLOB cli11_definitions RELATIVE ${cli11_folder} ${cli11_folder}/CLI/impl/*_inl.hpp)
list(TRANSFORM cli11_definitions REPLACE ".+" "#include <\\0>\n")
string(CONCAT cli11_source "#include <CLI/CLI.hpp>\n" ${cli11_definitions})
file(CONFIGURE OUTPUT generated/cli11.cc CONTENT "${cli11_source}")
add_library(trawl_cli11 STATIC ${PROJECT_BINARY_DIR}/generated/cli11.cc)
target_link_libraries(trawl_cli11 PUBLIC CLI11::CLI11)
if(cli11_definitions)
  target_compile_definitions(trawl_cli11 PUBLIC CLI11_COMPILE)
endif()

if(NOT TRAWL_WORKER_ONLY)
  find_package(Arrow CONFIG REQUIRED)
  find_package(Eigen3 CONFIG REQUIRED)
  find_package(FastFloat CONFIG REQUIRED)
  find_package(ICU REQUIRED COMPONENTS i18n uc)
  find_package(ONNX CONFIG REQUIRED)
  find_package(Parquet CONFIG REQUIRED)
  find_package(SQLiteCpp CONFIG REQUIRED)
  find_package(yaml-cpp CONFIG REQUIRED)

  # These have no CMake package, or one that wants more than they need.
  foreach(library IN ITEMS expat:expat.h git2:git2.h jpeg:jpeglib.h matio:matio.h png:png.h
                           sndfile:sndfile.h soxr:soxr.h zip:zip.h)
    string(REPLACE ":" ";" library ${library})
    list(POP_FRONT library name header)
    find_path(${name}_INCLUDE_DIR ${header} REQUIRED)
    find_library(${name}_LIBRARY ${name} REQUIRED)
    add_library(C::${name} UNKNOWN IMPORTED)
    set_target_properties(C::${name} PROPERTIES
      IMPORTED_LOCATION ${${name}_LIBRARY} INTERFACE_INCLUDE_DIRECTORIES ${${name}_INCLUDE_DIR})
  endforeach()

  # cpp-httplib's CMake package turns on TLS and compression, which loopback does not need.
  find_path(HTTPLIB_INCLUDE_DIR httplib.h REQUIRED)
  add_library(httplib::headers INTERFACE IMPORTED)
  target_include_directories(httplib::headers INTERFACE ${HTTPLIB_INCLUDE_DIR})

  # conda-forge's Boost headers come without a CMake package.
  find_path(BOOST_INCLUDE_DIR boost/asio.hpp REQUIRED)
  add_library(Boost::headers INTERFACE IMPORTED)
  target_include_directories(Boost::headers INTERFACE ${BOOST_INCLUDE_DIR})
endif()

if(TRAWL_TESTS)
  find_package(GTest CONFIG REQUIRED)
  find_package(Python3 REQUIRED COMPONENTS Interpreter)
endif()
