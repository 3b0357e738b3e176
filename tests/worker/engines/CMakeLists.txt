# Objects, because nothing refers to the fake cuDNN: it registers itself.
add_library(trawl_simulated_card OBJECT fake_cudnn.cc simulated_card.cc)
target_link_libraries(trawl_simulated_card PUBLIC trawl_libtorch PRIVATE trawl_options LibTorch::cpu)
target_compile_options(trawl_simulated_card PRIVATE -O0)

trawl_test(native_test SOURCES native_test.cc PRIVATE trawl_native)
trawl_test(agreement_test
  SOURCES agreement_test.cc forecast_models_test.cc resume_test.cc tasks_test.cc
  PRIVATE trawl_native trawl_simulated_card)
trawl_test(card_test
  SOURCES card_test.cc check_cases_test.cc
  PRIVATE trawl_native trawl_simulated_card trawl_spec)
trawl_test(allocation_test SOURCES allocation_test.cc PRIVATE trawl_native)
