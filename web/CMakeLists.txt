# npm fetches the page's libraries into the build folder, and esbuild bundles them with page/.
find_program(TRAWL_NPM npm REQUIRED)
find_program(TRAWL_ESBUILD esbuild REQUIRED)
cmake_path(GET TRAWL_NPM PARENT_PATH node_folder)
set(source ${CMAKE_CURRENT_SOURCE_DIR})
set(built ${CMAKE_CURRENT_BINARY_DIR})
set(with_node ${CMAKE_COMMAND} -E env --modify PATH=path_list_prepend:${node_folder}
              NODE_PATH=${built}/node_modules)

foreach(file .npmrc package.json package-lock.json)
  configure_file(${file} ${file} COPYONLY)
endforeach()
add_custom_command(OUTPUT packages.stamp
  COMMAND ${with_node} npm ci --include=dev --prefer-offline --no-audit --no-fund
  COMMAND ${CMAKE_COMMAND} -E touch packages.stamp
  DEPENDS ${built}/package-lock.json)
foreach(package d3-array d3-time internmap preact)
  install(FILES ${built}/node_modules/${package}/LICENSE
    DESTINATION share/doc/trawl/licenses/${package})
endforeach()

file(GLOB_RECURSE modules CONFIGURE_DEPENDS page/*)
add_custom_command(OUTPUT page.js page.css
  COMMAND ${with_node} ${TRAWL_ESBUILD} page=${source}/page/main.tsx page=${source}/page/styles/page.css
          --bundle --minify --format=esm --log-level=warning --outdir=${built}
  DEPENDS packages.stamp tsconfig.json ${modules})
add_custom_target(trawl_page DEPENDS page.js page.css)

trawl_library(trawl_web
  SOURCES assets.cc curves.cc forecast_figures.cc json_text.cc model_figures.cc page.cc report.cc
          sweep_json.cc trial_listing.cc
          live/coordinator_link.cc live/http_server.cc live/live_site.cc live/live_sweep.cc
          live/local_training.cc
  PUBLIC trawl_models
  PRIVATE absl::strings fmt::fmt httplib::headers nlohmann_json::nlohmann_json)
add_dependencies(trawl_web trawl_page)
trawl_optimise_less(trawl_web)

set_source_files_properties(assets.cc PROPERTIES
  COMPILE_DEFINITIONS "TRAWL_PAGE_SOURCE=\"${source}\";TRAWL_PAGE_BUILT=\"${built}\""
  OBJECT_DEPENDS "${source}/page.html;${built}/page.css;${built}/page.js")
# Optimising cpp-httplib takes longer than it would ever save on a few requests a second.
set_source_files_properties(live/http_server.cc PROPERTIES COMPILE_OPTIONS -O0)
trawl_compile_alone(assets.cc live/http_server.cc)
