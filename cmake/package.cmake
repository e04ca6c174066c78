# Installs the program and the GStreamer element, and lets CPack make a Debian package of them.
include(GNUInstallDirs)

install(TARGETS rankmask COMPONENT program)
install(TARGETS gstrankmask DESTINATION ${CMAKE_INSTALL_LIBDIR}/gstreamer-1.0 COMPONENT program)
install(DIRECTORY docs DESTINATION ${CMAKE_INSTALL_DOCDIR} COMPONENT program)
install(FILES CHANGELOG.md README.md DESTINATION ${CMAKE_INSTALL_DOCDIR} COMPONENT program)
install(DIRECTORY proto/rankmask DESTINATION ${CMAKE_INSTALL_DATADIR}/rankmask/proto
        COMPONENT program)

# These lie outside the prefix, so `cmake --install` leaves them out.
set(debian ${PROJECT_SOURCE_DIR}/deploy/debian)
install(FILES ${debian}/rankmask.yaml DESTINATION /etc/rankmask COMPONENT system EXCLUDE_FROM_ALL)
install(FILES ${debian}/rankmask.service DESTINATION /lib/systemd/system
        COMPONENT system EXCLUDE_FROM_ALL)

# The notices of what is compiled into the program.
foreach(package libcli11-dev libeigen3-dev libjs-chart.js nlohmann-json3-dev)
  install(FILES /usr/share/doc/${package}/copyright DESTINATION ${CMAKE_INSTALL_DOCDIR}/licences
          RENAME ${package} COMPONENT system EXCLUDE_FROM_ALL)
endforeach()

set(CPACK_GENERATOR DEB)
set(CPACK_COMPONENTS_ALL program system)
set(CPACK_COMPONENTS_GROUPING ALL_COMPONENTS_IN_ONE)
set(CPACK_DEB_COMPONENT_INSTALL ON)
set(CPACK_STRIP_FILES ON)
set(CPACK_PACKAGE_CONTACT "The rankmask project")
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "Real-time background subtraction service")
set(CPACK_DEBIAN_PACKAGE_DESCRIPTION
    "Turns cameras and recordings into foreground masks, and serves them over gRPC.")
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION video)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
# What is loaded at run time, which dpkg-shlibdeps cannot see.
string(JOIN ", " CPACK_DEBIAN_PACKAGE_DEPENDS
       adduser ca-certificates glib-networking gstreamer1.0-libav gstreamer1.0-plugins-bad
       gstreamer1.0-plugins-base gstreamer1.0-plugins-good gstreamer1.0-plugins-ugly)
set(CPACK_DEBIAN_PACKAGE_SUGGESTS gstreamer1.0-tools)
set(CPACK_DEBIAN_PACKAGE_CONTROL_EXTRA
    ${debian}/conffiles ${debian}/postinst ${debian}/prerm ${debian}/postrm)
set(CPACK_DEBIAN_PACKAGE_CONTROL_STRICT_PERMISSION ON)
include(CPack)
