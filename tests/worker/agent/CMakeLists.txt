trawl_test(agent_test
  SOURCES agent_test.cc lease_table_test.cc meter_test.cc settings_test.cc
          visible_cards_test.cc watchdog_test.cc
  PRIVATE trawl_agent trawl_gpu trawl_spec)
target_compile_definitions(agent_test PRIVATE TRAWL_WORKER="$<TARGET_FILE:trawl-worker>")
add_dependencies(agent_test trawl-worker)
