# The quick deployment checks. scripts/check-deploy also runs the slow ones.
foreach(check installed scrape)
  add_test(NAME Deploy.${check} COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/${check}.sh)
  set_tests_properties(Deploy.${check} PROPERTIES
    ENVIRONMENT "BUILD_DIR=${PROJECT_BINARY_DIR};CXXFLAGS=${CMAKE_CXX_FLAGS}" TIMEOUT 300)
endforeach()
