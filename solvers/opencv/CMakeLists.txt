rankmask_find_opencv(video)

add_library(rankmask_opencv STATIC subtractor.cc)
target_include_directories(rankmask_opencv PRIVATE ../include)
target_link_libraries(rankmask_opencv PUBLIC rankmask_solvers opencv::video)
