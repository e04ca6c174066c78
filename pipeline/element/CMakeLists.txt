find_package(PkgConfig REQUIRED)
pkg_check_modules(gstreamer_base REQUIRED IMPORTED_TARGET gstreamer-base-1.0)

add_library(gstrankmask MODULE element.cc mask_filter.cc)
target_link_libraries(gstrankmask
  PRIVATE rankmask_pipeline PkgConfig::gstreamer PkgConfig::gstreamer_base)
target_compile_definitions(gstrankmask PRIVATE RANKMASK_VERSION="${PROJECT_VERSION}")
# The host program may hold another copy of the solver.
target_link_options(gstrankmask PRIVATE LINKER:--exclude-libs,ALL LINKER:--as-needed)
set_target_properties(gstrankmask PROPERTIES
  CXX_VISIBILITY_PRESET hidden LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/gstreamer-1.0)
