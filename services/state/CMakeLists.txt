find_package(spdlog CONFIG REQUIRED GLOBAL)
find_package(ZLIB REQUIRED)

file(GLOB sources CONFIGURE_DEPENDS *.cc)
add_library(rankmask_state STATIC ${sources})
target_link_libraries(rankmask_state PUBLIC rankmask_solvers PRIVATE spdlog::spdlog ZLIB::ZLIB)
