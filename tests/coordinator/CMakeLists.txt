trawl_test(coordinator_test
  SOURCES backlog_test.cc cards_test.cc census_test.cc
          loop_test.cc migration_test.cc mixed_commands_test.cc placement_test.cc
          planner_test.cc recovery_test.cc scheduler_test.cc search_test.cc server_test.cc
          shares_test.cc stopping_test.cc store_test.cc sweep_parts_test.cc
          bayes_test.cc waiting_test.cc
          lookahead_test.cc patient_hyperband_test.cc worker_health_test.cc
  PRIVATE trawl_grpc trawl_planner trawl_scheduler trawl_service trawl_store)
set_source_files_properties(migration_test.cc
  PROPERTIES COMPILE_DEFINITIONS TRAWL_STORED_DATABASES="${CMAKE_CURRENT_SOURCE_DIR}/databases")
add_subdirectory(access)
