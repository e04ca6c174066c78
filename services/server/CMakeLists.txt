find_package(OpenSSL 3 REQUIRED GLOBAL)
find_package(PkgConfig REQUIRED)
find_package(prometheus-cpp CONFIG REQUIRED)
find_package(yaml-cpp CONFIG REQUIRED)
pkg_check_modules(httplib REQUIRED IMPORTED_TARGET GLOBAL cpp-httplib)
pkg_check_modules(glib REQUIRED IMPORTED_TARGET glib-2.0)

# The server and the parts that it wires together.
file(GLOB sources CONFIGURE_DEPENDS *.cc ../access/*.cc ../config/*.cc ../fleet/*.cc
     ../metrics/*.cc ../rpc/*.cc ../web/*.cc)
add_library(rankmask_service STATIC ${sources})
target_compile_definitions(rankmask_service PRIVATE RANKMASK_VERSION="${PROJECT_VERSION}")
target_link_libraries(rankmask_service
  PUBLIC rankmask_pipeline rankmask_proto rankmask_state spdlog::spdlog
  PRIVATE gRPC::grpc++_reflection nlohmann_json::nlohmann_json OpenSSL::SSL PkgConfig::glib
          PkgConfig::httplib prometheus-cpp::core yaml-cpp)
