rankmask_add_tests(e2e_test rankmask_test_client nlohmann_json::nlohmann_json)
target_compile_definitions(e2e_test PRIVATE RANKMASK_PROGRAM="$<TARGET_FILE:rankmask>")
add_dependencies(e2e_test rankmask)
