find_package(benchmark CONFIG REQUIRED)

# Google Benchmark programs. CTest does not run them; scripts/benchmark does.
function(rankmask_add_benchmark name)
  add_executable(${name} ${name}.cc)
  target_link_libraries(${name} PRIVATE ${ARGN} rankmask_pipeline benchmark::benchmark_main)
endfunction()

rankmask_add_benchmark(codecs_bench)

rankmask_add_benchmark(service_bench rankmask_test_client nlohmann_json::nlohmann_json)
target_compile_definitions(service_bench PRIVATE RANKMASK_PROGRAM="$<TARGET_FILE:rankmask>")
add_dependencies(service_bench rankmask)

# CNT is in OpenCV's contrib package, which only the benchmark and lint scripts install.
find_library(OPENCV_bgsegm_LIBRARY opencv_bgsegm)
if(OPENCV_bgsegm_LIBRARY)
  rankmask_find_opencv(bgsegm video)
  rankmask_add_benchmark(solver_bench opencv::bgsegm opencv::video)
endif()
