# What `cmake --install` installs, and the .deb that the `package` target builds.
include(GNUInstallDirs)

install(TARGETS venn-server venn-check COMPONENT server)
install(FILES conf/venn.conf TYPE DOC COMPONENT manual)
install(DIRECTORY docs/ TYPE DOC COMPONENT manual)

# These paths ignore the install prefix, so only the package, which tracks them, may have them.
install(FILES conf/venn.conf DESTINATION /etc/venn COMPONENT service EXCLUDE_FROM_ALL)
install(FILES packaging/venn.service DESTINATION /lib/systemd/system COMPONENT service
        EXCLUDE_FROM_ALL)
install(FILES packaging/venn.logrotate DESTINATION /etc/logrotate.d RENAME venn COMPONENT service
        EXCLUDE_FROM_ALL)

set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_CONTACT "Venn developers")
set(CPACK_PACKAGE_DESCRIPTION
    "Stores sets and computes their intersections, unions and differences for Redis clients.")
set(CPACK_STRIP_FILES ON)
set(CPACK_COMPONENTS_ALL server manual service)
set(CPACK_COMPONENTS_GROUPING ALL_COMPONENTS_IN_ONE)
set(CPACK_DEB_COMPONENT_INSTALL ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION database)
set(CPACK_DEBIAN_PACKAGE_DEPENDS adduser)
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS redis-tools)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
file(GLOB CPACK_DEBIAN_PACKAGE_CONTROL_EXTRA packaging/debian/*)
set(CPACK_DEBIAN_PACKAGE_CONTROL_STRICT_PERMISSION ON)
include(CPack)
