# What `cmake --install` lays out: whichever programs this build has, and the files that go with them.
# The folders are fixed, since the worker looks for its LibTorch module in ../lib.

foreach(program trawl trawl-coordinator trawl-worker)
  if(TARGET ${program})
    set_target_properties(${program} PROPERTIES INSTALL_RPATH_USE_LINK_PATH ON)
    install(TARGETS ${program} DESTINATION bin)
    install(FILES deploy/completion.bash
      DESTINATION share/bash-completion/completions RENAME ${program})
  endif()
endforeach()

# common/os/libtorch_module.cc looks for the module under this name.
if(TARGET trawl_libtorch_plugin)
  set_target_properties(trawl_libtorch_plugin
    PROPERTIES OUTPUT_NAME trawl_libtorch_plugin-${PROJECT_VERSION})
endif()

foreach(module trawl_libtorch_plugin trawl_cuda_plugin)
  if(TARGET ${module})
    set_target_properties(${module} PROPERTIES INSTALL_RPATH_USE_LINK_PATH ON)
    install(TARGETS ${module} DESTINATION lib)
  endif()
endforeach()

install(DIRECTORY deploy/compose deploy/grafana deploy/prometheus deploy/slurm deploy/vm
  DESTINATION share/trawl USE_SOURCE_PERMISSIONS)
install(DIRECTORY docs examples DESTINATION share/doc/trawl)
install(FILES README.md DESTINATION share/doc/trawl)
