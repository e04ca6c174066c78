cmake_minimum_required(VERSION 3.25)
project(rankmask VERSION 0.1.0 LANGUAGES C CXX)

option(RANKMASK_SERVICE "Build the rankmask program, not only the solver library"
       ${PROJECT_IS_TOP_LEVEL})
option(RANKMASK_TESTS "Build the tests" ${PROJECT_IS_TOP_LEVEL})
option(RANKMASK_WERROR "Treat warnings as errors" OFF)

if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "" FORCE)
endif()
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
# -O3 doubles the build time of Eigen and gRPC code; the pixel loops are vectorised by hand.
set(CMAKE_CXX_FLAGS_RELEASE "-O2 -DNDEBUG")

add_compile_options(-Wall -Wextra -fno-semantic-interposition
                    $<$<BOOL:${RANKMASK_WERROR}>:-Werror>)

include(cmake/find_opencv.cmake)
add_subdirectory(solvers)
if(RANKMASK_SERVICE)
  add_subdirectory(pipeline)
  add_subdirectory(pipeline/element)
  add_subdirectory(proto)
  add_subdirectory(services)
endif()
include(cmake/library.cmake)
if(RANKMASK_SERVICE AND PROJECT_IS_TOP_LEVEL)
  include(cmake/package.cmake)
endif()
if(RANKMASK_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
