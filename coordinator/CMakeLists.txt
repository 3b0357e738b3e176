foreach(folder access search fleet workload planner sweep scheduler store monitor service)
  add_subdirectory(${folder})
endforeach()

trawl_program(trawl-coordinator
  SOURCES main.cc
  PRIVATE trawl_access trawl_service trawl_cli11 spdlog::spdlog)
