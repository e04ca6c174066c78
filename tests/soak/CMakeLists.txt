# These take too long for CTest. scripts/soak builds and runs them.
add_executable(reconnect_probe reconnect_probe.cc)
target_link_libraries(reconnect_probe PRIVATE rankmask_pipeline)

add_executable(soak_test fleet_test.cc reconnect_test.cc)
target_link_libraries(soak_test PRIVATE rankmask_test_client nlohmann_json::nlohmann_json GTest::gmock_main)
target_compile_definitions(soak_test PRIVATE RANKMASK_PROGRAM="$<TARGET_FILE:rankmask>"
                                             RECONNECT_PROBE="$<TARGET_FILE:reconnect_probe>")
add_dependencies(soak_test rankmask reconnect_probe)
