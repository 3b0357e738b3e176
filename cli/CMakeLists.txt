foreach(folder command_line terminal commands)
  add_subdirectory(${folder})
endforeach()

# The libraries that read files, follow trials and predict come before those that are optimised less,
# so that the linker keeps their copies of the templates that both use.
trawl_program(trawl
  SOURCES main.cc
  PRIVATE trawl_base trawl_data trawl_scoring trawl_preprocessing trawl_os trawl_proto trawl_spec
          trawl_surrogate trawl_cells trawl_time trawl_calendar trawl_formats trawl_tables trawl_media
          trawl_datasets trawl_project trawl_session trawl_inspection trawl_view trawl_sweeps
          trawl_predict trawl_terminal trawl_commands)
