find_package(OpenSSL 3 REQUIRED GLOBAL)
find_package(PkgConfig REQUIRED)
find_package(prometheus-cpp CONFIG REQUIRED)
find_package(yaml-cpp CONFIG REQUIRED)
pkg_check_modules(httplib REQUIRED IMPORTED_TARGET GLOBAL cpp-httplib)
pkg_check_modules(glib REQUIRED IMPORTED_TARGET glib-2.0)

# The server and the parts that it wires together.
file(GLOB sources CONFIGURE_DEPENDS *.cc ../access/*.cc ../config/*.cc ../fleet/*.cc
     ../metrics/*.cc ../replicas/*.cc ../rpc/*.cc ../web/*.cc)
add_library(rankmask_service STATIC ${sources})
target_compile_definitions(rankmask_service PRIVATE RANKMASK_VERSION="${PROJECT_VERSION}")
target_link_libraries(rankmask_service
  PUBLIC rankmask_pipeline rankmask_proto rankmask_state spdlog::spdlog
  PRIVATE gRPC::grpc++_reflection nlohmann_json::nlohmann_json OpenSSL::SSL PkgConfig::glib
          PkgConfig::httplib prometheus-cpp::core yaml-cpp)

# The dashboard's files go into the binary.
find_file(RANKMASK_CHART_JS chart.min.js PATHS /usr/share/javascript/chart.js REQUIRED
          DOC "Chart.js 3 as one script, as in Debian's libjs-chart.js")
file(GLOB page_files CONFIGURE_DEPENDS ../web/page/*)
list(APPEND page_files ${RANKMASK_CHART_JS})
add_custom_command(OUTPUT page_files.cc
  COMMAND ${CMAKE_COMMAND} "-DFILES=${page_files}" -DOUTPUT=page_files.cc
          -P ${PROJECT_SOURCE_DIR}/cmake/embed.cmake
  DEPENDS ${page_files} ${PROJECT_SOURCE_DIR}/cmake/embed.cmake VERBATIM)
target_sources(rankmask_service PRIVATE page_files.cc)
