# An outside project. It fetches rankmask from RANKMASK_GIT if that is set, and else finds it.
cmake_minimum_required(VERSION 3.25)
project(consumer LANGUAGES CXX)

if(RANKMASK_GIT)
  include(FetchContent)
  FetchContent_Declare(rankmask GIT_REPOSITORY ${RANKMASK_GIT} GIT_TAG ${RANKMASK_TAG})
  FetchContent_MakeAvailable(rankmask)
else()
  find_package(rankmask 0.1 REQUIRED)
endif()

add_executable(consumer main.cc)
target_link_libraries(consumer PRIVATE rankmask::solvers rankmask::opencv)
