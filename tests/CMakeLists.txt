find_package(GTest CONFIG REQUIRED)
include(GoogleTest)

# Builds every .cc file of the current folder into one GoogleTest program, linked to ARGN.
function(rankmask_add_tests name)
  file(GLOB sources CONFIGURE_DEPENDS *.cc)
  add_executable(${name} ${sources})
  target_link_libraries(${name} PRIVATE ${ARGN} GTest::gmock_main)
  gtest_discover_tests(${name} DISCOVERY_MODE PRE_TEST DISCOVERY_TIMEOUT 60
                       PROPERTIES TIMEOUT 300)
endfunction()

set(folders solvers penalties batch opencv)
if(RANKMASK_SERVICE)
  list(APPEND folders support codecs pipeline scenes cli batch_commands services e2e dashboard soak
       fuzz bench element deploy)
endif()
foreach(folder IN LISTS folders)
  add_subdirectory(${folder})
endforeach()
