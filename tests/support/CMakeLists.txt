find_package(PkgConfig REQUIRED)
pkg_check_modules(test_servers REQUIRED IMPORTED_TARGET
                  cpp-httplib gstreamer-app-1.0 gstreamer-rtsp-1.0
                  gstreamer-rtsp-server-1.0)

file(GLOB sources CONFIGURE_DEPENDS *.cc)
add_library(rankmask_test_support STATIC ${sources})
target_link_libraries(rankmask_test_support PUBLIC rankmask_pipeline PRIVATE PkgConfig::test_servers)
