find_package(GTest CONFIG REQUIRED)
include(GoogleTest)

rankmask_add_subdirectories(solvers penalties batch opencv)
if(RANKMASK_SERVICE)
  rankmask_add_subdirectories(support codecs pipeline scenes cli batch_commands services e2e dashboard soak fuzz bench)
  rankmask_add_subdirectories(element deploy)
endif()
