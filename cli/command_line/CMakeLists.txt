trawl_library(trawl_command_line
  SOURCES command_line.cc
  PUBLIC trawl_session
  PRIVATE trawl_cli11)
trawl_optimise_less(trawl_command_line)
