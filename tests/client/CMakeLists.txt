trawl_test(client_test
  SOURCES anomalies_test.cc backup_folder_test.cc findings_test.cc importance_test.cc
          final_time_test.cc problems_test.cc program_logs_test.cc
  PRIVATE trawl_models trawl_predict trawl_view)
