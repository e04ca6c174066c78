add_library(rankmask_test_client STATIC support/client.cc)
target_link_libraries(rankmask_test_client
  PUBLIC rankmask_service rankmask_test_support GTest::gmock
  PRIVATE OpenSSL::SSL PkgConfig::httplib)

rankmask_add_tests(services_test rankmask_test_client)
target_compile_definitions(services_test PRIVATE RANKMASK_SOURCE_DIR="${PROJECT_SOURCE_DIR}")
