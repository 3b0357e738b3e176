foreach(folder common coordinator worker ingest client cli simulation fake_disk fake_gpu end_to_end
               monitoring python fuzz)
  add_subdirectory(${folder})
endforeach()
