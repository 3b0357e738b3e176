trawl_library(trawl_specs
  SOURCES data_section.cc decimal_steps.cc default_grid.cc default_model.cc default_search.cc
          default_spec.cc default_split.cc exploration.cc first_edition.cc parameter_reader.cc
          point_reader.cc program_section.cc spec_reader.cc sweep_input.cc yaml.cc
  PUBLIC trawl_datasets trawl_project trawl_spec
  PRIVATE trawl_media trawl_os trawl_surrogate Arrow::arrow_shared fmt::fmt yaml-cpp::yaml-cpp)
trawl_optimise_less(trawl_specs)
