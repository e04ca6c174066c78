find_package(benchmark CONFIG REQUIRED)

# Each NAME_bench.cc is a Google Benchmark program. CTest does not run them.
file(GLOB sources CONFIGURE_DEPENDS *_bench.cc)
foreach(source IN LISTS sources)
  get_filename_component(name ${source} NAME_WE)
  add_executable(${name} ${source})
  target_link_libraries(${name} PRIVATE rankmask_pipeline benchmark::benchmark_main)
endforeach()

add_executable(serve_load serve_load.cc)
target_link_libraries(serve_load PRIVATE rankmask_test_client nlohmann_json::nlohmann_json)
target_compile_definitions(serve_load PRIVATE RANKMASK_PROGRAM="$<TARGET_FILE:rankmask>")
add_dependencies(serve_load rankmask)
