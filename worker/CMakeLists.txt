# Compiles NAME.proto of the current folder as trawl_NAME_proto. These messages pass only between a
# worker's own processes, and are no part of the public protocol.
function(worker_proto name)
  set(source ${CMAKE_CURRENT_SOURCE_DIR}/${name}.proto)
  set(generated ${PROJECT_BINARY_DIR}/generated)
  cmake_path(GET CMAKE_CURRENT_SOURCE_DIR FILENAME folder)
  set(stem ${generated}/worker/${folder}/${name})
  file(MAKE_DIRECTORY ${generated})
  add_custom_command(OUTPUT ${stem}.pb.cc ${stem}.pb.h DEPENDS ${source} VERBATIM
    COMMAND protobuf::protoc -I ${PROJECT_SOURCE_DIR}/proto -I ${PROJECT_SOURCE_DIR}
            --cpp_out=${generated} ${source})
  add_custom_target(trawl_${name}_generated DEPENDS ${stem}.pb.cc ${stem}.pb.h)
  add_dependencies(trawl_generated trawl_${name}_generated)

  add_library(trawl_${name}_proto STATIC ${stem}.pb.cc)
  target_include_directories(trawl_${name}_proto SYSTEM PUBLIC ${generated})
  target_link_libraries(trawl_${name}_proto PUBLIC trawl_proto)
  trawl_precompile(trawl_${name}_proto)
endfunction()

# Each folder depends only on those before it.
foreach(folder training engines/native engines/libtorch inference programs runner gpu agent)
  add_subdirectory(${folder})
endforeach()

trawl_program(trawl-worker
  SOURCES main.cc
  PRIVATE trawl_agent trawl_inference trawl_native trawl_libtorch_loader spdlog::spdlog)
