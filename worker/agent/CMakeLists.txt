trawl_library(trawl_agent
  SOURCES agent.cc command_line.cc coordinator_link.cc dataset_cache.cc device_agents.cc
          downloader.cc epoch_spool.cc lease_table.cc meter.cc run_statuses.cc status_board.cc
          supervisor.cc uploader.cc watchdog.cc
  PUBLIC trawl_gpu trawl_net trawl_runner trawl_telemetry
  PRIVATE trawl_grpc trawl_cli11 spdlog::spdlog utf8_range::utf8_validity)
