trawl_test(client_test
  SOURCES anomalies_test.cc backup_folder_test.cc findings_test.cc importance_test.cc problems_test.cc
  PRIVATE trawl_predict trawl_view)
