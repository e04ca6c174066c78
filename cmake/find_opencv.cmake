# Defines opencv::<module>. Debian ships OpenCV's CMake files only in libopencv-dev, which
# installs a gigabyte of modules that the product does not use.
function(rankmask_find_opencv)
  foreach(module IN LISTS ARGN)
    if(TARGET opencv::${module})
      continue()
    elseif(TARGET opencv_${module})  # The enclosing project has found its own OpenCV.
      add_library(opencv::${module} INTERFACE IMPORTED GLOBAL)
      target_link_libraries(opencv::${module} INTERFACE opencv_${module})
    else()
      find_path(OPENCV_INCLUDE_DIR opencv2/core.hpp PATH_SUFFIXES opencv4 REQUIRED)
      find_library(OPENCV_${module}_LIBRARY opencv_${module} REQUIRED)
      add_library(opencv::${module} UNKNOWN IMPORTED GLOBAL)
      set_target_properties(opencv::${module} PROPERTIES
        IMPORTED_LOCATION ${OPENCV_${module}_LIBRARY}
        INTERFACE_INCLUDE_DIRECTORIES ${OPENCV_INCLUDE_DIR})
    endif()
  endforeach()
endfunction()
