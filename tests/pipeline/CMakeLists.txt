rankmask_add_tests(pipeline_test rankmask_test_support spdlog::spdlog PkgConfig::gstreamer)
