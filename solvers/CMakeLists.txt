find_package(absl CONFIG REQUIRED GLOBAL)
find_package(Eigen3 3.4 CONFIG REQUIRED GLOBAL)
find_package(fmt CONFIG REQUIRED GLOBAL)
find_package(hwy CONFIG REQUIRED GLOBAL)
find_package(Threads REQUIRED GLOBAL)
rankmask_find_opencv(core imgproc)

# Unoptimised Eigen and Highway are too slow even for tests, so every build type optimises them.
add_compile_options(-O2 -fno-math-errno -ftree-vectorize)

file(GLOB sources CONFIGURE_DEPENDS *.cc kernels/*.cc mask/*.cc penalties/*.cc rivals/*.cc
     tiled/*.cc)
add_library(rankmask_solvers STATIC ${sources})
target_include_directories(rankmask_solvers PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}>)
target_compile_features(rankmask_solvers PUBLIC cxx_std_20)
target_link_libraries(rankmask_solvers
  PUBLIC absl::statusor absl::strings Eigen3::Eigen fmt::fmt opencv::core opencv::imgproc
         Threads::Threads
  PRIVATE hwy::hwy)

add_subdirectory(batch)
add_subdirectory(opencv)
