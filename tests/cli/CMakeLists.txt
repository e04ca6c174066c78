rankmask_add_tests(cli_test rankmask_test_support nlohmann_json::nlohmann_json)
add_dependencies(cli_test rankmask)
target_compile_definitions(cli_test PRIVATE RANKMASK_PROGRAM="$<TARGET_FILE:rankmask>"
                                            RANKMASK_STORED="${CMAKE_CURRENT_SOURCE_DIR}/stored"
                                            RANKMASK_DEMO="${PROJECT_SOURCE_DIR}/scripts/demo")

add_test(NAME PythonClient COMMAND ${PROJECT_SOURCE_DIR}/scripts/python-client test)
set_tests_properties(PythonClient PROPERTIES ENVIRONMENT RANKMASK=$<TARGET_FILE:rankmask> TIMEOUT 300)
