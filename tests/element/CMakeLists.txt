find_package(PkgConfig REQUIRED)
pkg_check_modules(gstreamer_check REQUIRED IMPORTED_TARGET gstreamer-check-1.0)

rankmask_add_tests(element_test rankmask_test_support PkgConfig::gstreamer PkgConfig::gstreamer_check)
add_dependencies(element_test gstrankmask rankmask)
target_compile_definitions(element_test PRIVATE RANKMASK_PROGRAM="$<TARGET_FILE:rankmask>"
                                                RANKMASK_PLUGIN="$<TARGET_FILE:gstrankmask>")
