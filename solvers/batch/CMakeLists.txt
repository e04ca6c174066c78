file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cc)
add_library(rankmask_batch STATIC ${sources})
target_link_libraries(rankmask_batch PUBLIC rankmask_solvers PRIVATE hwy::hwy)
