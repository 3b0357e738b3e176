foreach(folder cells time calendar formats tables media datasets project specs)
  add_subdirectory(${folder})
endforeach()
