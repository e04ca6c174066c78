find_package(PkgConfig REQUIRED)
find_package(spdlog CONFIG REQUIRED GLOBAL)
pkg_check_modules(gstreamer REQUIRED IMPORTED_TARGET GLOBAL
                  gstreamer-app-1.0 gstreamer-video-1.0 gio-2.0)
pkg_check_modules(leptonica REQUIRED IMPORTED_TARGET lept)
find_library(YUV_LIBRARY yuv REQUIRED)
pkg_check_modules(image_codecs REQUIRED IMPORTED_TARGET GLOBAL libpng libturbojpeg zlib)

# Every frame passes through here, so every build type optimises it.
add_compile_options(-O2)

file(GLOB sources CONFIGURE_DEPENDS *.cc codecs/*.cc gst/*.cc sources/*.cc)
add_library(rankmask_pipeline STATIC ${sources})
target_link_libraries(rankmask_pipeline
  PUBLIC rankmask_solvers
  PRIVATE PkgConfig::gstreamer PkgConfig::image_codecs PkgConfig::leptonica spdlog::spdlog ${YUV_LIBRARY})
