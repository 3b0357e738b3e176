worker_proto(runner)

trawl_library(trawl_runner
  SOURCES checkpoint_saver.cc loaded_data.cc message_socket.cc model_run.cc program_blobs.cc
          program_launch.cc program_run.cc run.cc timing.cc training_process.cc
  PUBLIC trawl_os trawl_programs trawl_runner_proto trawl_training
  PRIVATE trawl_net trawl_spec spdlog::spdlog)
