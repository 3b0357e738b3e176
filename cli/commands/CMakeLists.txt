trawl_library(trawl_commands
  SOURCES flags.cc inspect.cc manage.cc models.cc output.cc predict.cc programs.cc results.cc run.cc
          status.cc ui.cc
  PUBLIC trawl_command_line trawl_terminal
  PRIVATE trawl_export trawl_web)
trawl_optimise_less(trawl_commands)
