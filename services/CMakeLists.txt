find_package(CLI11 CONFIG REQUIRED)
find_package(nlohmann_json CONFIG REQUIRED GLOBAL)
rankmask_find_opencv(video)

add_subdirectory(state)
add_subdirectory(server)

# Every command, without the flags, so that tests can link them.
file(GLOB command_sources CONFIGURE_DEPENDS cli/*.cc cli/batch/*.cc)
list(FILTER command_sources EXCLUDE REGEX "/cli/(main|command_line)\\.cc$")
add_library(rankmask_commands STATIC ${command_sources})
target_link_libraries(rankmask_commands
  PUBLIC rankmask_batch rankmask_pipeline rankmask_service rankmask_solvers rankmask_state
         nlohmann_json::nlohmann_json opencv::video)

add_executable(rankmask cli/main.cc cli/command_line.cc)
target_link_libraries(rankmask PRIVATE rankmask_commands CLI11::CLI11)
target_compile_definitions(rankmask PRIVATE RANKMASK_VERSION="${PROJECT_VERSION}")
set_target_properties(rankmask PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
