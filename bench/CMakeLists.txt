add_executable(engine_timer engine_timer.cc peak.cc)
target_link_libraries(engine_timer PRIVATE
  trawl_options trawl_native trawl_libtorch_loader nlohmann_json::nlohmann_json)
set_target_properties(engine_timer PROPERTIES BUILD_RPATH ${CMAKE_LIBRARY_OUTPUT_DIRECTORY})
add_dependencies(engine_timer trawl_libtorch_plugin)

if(CMAKE_SYSTEM_PROCESSOR STREQUAL x86_64)
  add_library(hide_avx512 MODULE hide_avx512.cc)
  target_link_libraries(hide_avx512 PRIVATE trawl_options)
  # It must start before any library that asks what the processor has.
  target_link_options(hide_avx512 PRIVATE LINKER:-z,initfirst)
  add_dependencies(engine_timer hide_avx512)
endif()

# bench/gpu builds this for itself. Here it is built for the CPU, to be linted and tried.
add_executable(sweep_timer gpu/agreement.cc gpu/profile.cc gpu/sweep.cc gpu/sweep_timer.cc)
target_link_libraries(sweep_timer PRIVATE trawl_options trawl_libtorch LibTorch::cpu)
add_test(NAME sweep_timer COMMAND sweep_timer time cpu
  neurons=4 layers=2 steps=6 outputs=2 batch=8 dropout=0.2 lowest_rate=0.001
  segment=3 clip_norm=1 averaging=0.9 graphs=1
  runs=5 epochs=2 training_windows=30 validation_windows=10 slots=2 seconds=1e9)
set_tests_properties(sweep_timer PROPERTIES PASS_REGULAR_EXPRESSION "^300\t")
add_test(NAME sweep_timer_check COMMAND sweep_timer check cpu first=0 seeds=2 graphs=1 slots=4)

add_executable(load load.cc load_fleet.cc)
target_link_libraries(load PRIVATE trawl_options trawl_grpc trawl_net trawl_os trawl_spec fmt::fmt)

add_executable(suggester suggester.cc)
target_link_libraries(suggester PRIVATE trawl_options trawl_os trawl_search trawl_specs)

add_executable(to_parquet to_parquet.cc)
target_link_libraries(to_parquet PRIVATE trawl_options trawl_os Parquet::parquet_shared)
