trawl_library(trawl_spec
  SOURCES conditions.cc default_values.cc domain.cc engines.cc familiar_words.cc idle_parameters.cc
          inference_job.cc parameters.cc point_tree.cc program.cc recipes.cc search.cc spec.cc
          start_points.cc values.cc
  PUBLIC trawl_preprocessing trawl_model trawl_proto nlohmann_json::nlohmann_json
  PRIVATE trawl_os)
