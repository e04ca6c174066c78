# rankmask::solvers and rankmask::opencv, for FetchContent and, once installed, for find_package.
include(GNUInstallDirs)
include(CMakePackageConfigHelpers)

foreach(name solvers opencv)
  add_library(rankmask::${name} ALIAS rankmask_${name})
  set_target_properties(rankmask_${name} PROPERTIES EXPORT_NAME ${name})
endforeach()
target_include_directories(rankmask_solvers INTERFACE
  $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/solvers/include>)

if(NOT PROJECT_IS_TOP_LEVEL)
  # An enclosing project builds only what it links, and installs none of it.
  set_directory_properties(PROPERTIES EXCLUDE_FROM_ALL ON)
  return()
endif()

set(headers ${CMAKE_INSTALL_INCLUDEDIR}/rankmask)
set(config ${CMAKE_INSTALL_LIBDIR}/cmake/rankmask)
install(TARGETS rankmask_solvers rankmask_opencv EXPORT rankmask-targets COMPONENT library
        INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR} ${headers})
install(DIRECTORY solvers/include/rankmask/ DESTINATION ${headers} COMPONENT library)
install(DIRECTORY solvers/mask DESTINATION ${headers}/solvers COMPONENT library
        FILES_MATCHING PATTERN *.h)
install(FILES solvers/options.h solvers/picture.h solvers/setting.h solvers/solver.h
              solvers/worker_pool.h
        DESTINATION ${headers}/solvers COMPONENT library)

write_basic_package_version_file(rankmask-config-version.cmake COMPATIBILITY SameMinorVersion)
install(EXPORT rankmask-targets NAMESPACE rankmask:: DESTINATION ${config} COMPONENT library)
install(FILES cmake/rankmask-config.cmake cmake/find_opencv.cmake
              ${PROJECT_BINARY_DIR}/rankmask-config-version.cmake
        DESTINATION ${config} COMPONENT library)
