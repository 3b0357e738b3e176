trawl_library(trawl_models
  SOURCES final_time.cc model_choice.cc model_loader.cc program_logs.cc program_outputs.cc refits.cc
          shortcuts.cc
  PUBLIC trawl_predict trawl_sweeps)
trawl_optimise_less(trawl_models)
