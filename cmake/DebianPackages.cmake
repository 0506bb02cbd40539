# The components of Install.cmake as the Debian packages fovea and libfovea-dev. scripts/package makes them.
set(CPACK_GENERATOR DEB)
set(CPACK_DEB_COMPONENT_INSTALL ON)
set(CPACK_COMPONENTS_ALL programs development)
set(CPACK_PACKAGE_CONTACT "The fovea authors <fovea@example.org>" CACHE STRING "The maintainer of the Debian packages")
set(CPACK_STRIP_FILES ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_CONTROL_STRICT_PERMISSION ON)
set(CPACK_INSTALL_DEFAULT_DIRECTORY_PERMISSIONS
  OWNER_READ OWNER_WRITE OWNER_EXECUTE GROUP_READ GROUP_EXECUTE WORLD_READ WORLD_EXECUTE)

# They need the libraries of the release that made them, so the version names it, as in 0.1.0+debian13.
cmake_host_system_information(RESULT system QUERY DISTRIB_INFO)
if(NOT system_VERSION_ID)
  set(system_VERSION_ID ${system_VERSION_CODENAME})  # Debian's testing and unstable have no number.
endif()
string(REGEX REPLACE "[^a-z0-9.]" "" release "${system_ID}${system_VERSION_ID}")
set(CPACK_DEBIAN_PACKAGE_VERSION ${PROJECT_VERSION}+${release})
if(CMAKE_SYSTEM_PROCESSOR STREQUAL aarch64)
  set(CPACK_DEBIAN_PACKAGE_ARCHITECTURE arm64)
else()
  set(CPACK_DEBIAN_PACKAGE_ARCHITECTURE amd64)
endif()

# What the build needs on this architecture.
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS scripts/packages/build.txt)
file(STRINGS scripts/packages/build.txt needed)
list(TRANSFORM needed REPLACE " \\[${CPACK_DEBIAN_PACKAGE_ARCHITECTURE}\\]" "")
list(FILTER needed EXCLUDE REGEX "\\[")

set(CPACK_DEBIAN_PROGRAMS_PACKAGE_NAME fovea)
set(CPACK_DEBIAN_PROGRAMS_PACKAGE_SECTION video)
set(CPACK_DEBIAN_PROGRAMS_DESCRIPTION "The command line and the gRPC server, with their built-in models.")
set(CPACK_DEBIAN_PROGRAMS_PACKAGE_SHLIBDEPS ON)
# No tool sees what is loaded late: these two, and from libheif 1.16 on its decoder for HEIC.
string(REGEX MATCH "^[0-9]+" filter_major "${FOVEA_LIBAV_LATE_libavfilter_VERSION}")
string(REGEX MATCH "^[0-9]+" device_major "${FOVEA_LIBAV_LATE_libavdevice_VERSION}")
set(CPACK_DEBIAN_PROGRAMS_PACKAGE_DEPENDS "libavfilter${filter_major}, libheif1 (<< 1.16) | libheif-plugin-libde265")
set(CPACK_DEBIAN_PROGRAMS_PACKAGE_RECOMMENDS "ca-certificates, libavdevice${device_major}")
set(CPACK_DEBIAN_PROGRAMS_PACKAGE_SUGGESTS "ffmpeg")  # Its ffplay is the window of `predict --show`.

set(CPACK_DEBIAN_DEVELOPMENT_PACKAGE_NAME libfovea-dev)
set(CPACK_DEBIAN_DEVELOPMENT_PACKAGE_SECTION libdevel)
set(CPACK_DEBIAN_DEVELOPMENT_DESCRIPTION
  "The static C++ libraries, their headers and CMake files, and the API's protos.")
# All that the build needs, but for the tools and for ProgramDependencies.cmake.
list(FILTER needed INCLUDE REGEX "^([^ ]+-dev|pkgconf)( |$)")
list(FILTER needed EXCLUDE REGEX "civetweb|cli11|mustache|prometheus|spdlog")
string(JOIN ", " CPACK_DEBIAN_DEVELOPMENT_PACKAGE_DEPENDS "fovea (= ${CPACK_DEBIAN_PACKAGE_VERSION})" ${needed})

# Debian wants these two in each package's own folder. `cmake --install` leaves them out.
string(TIMESTAMP date "%a, %d %b %Y %H:%M:%S +0000" UTC)
file(WRITE ${PROJECT_BINARY_DIR}/changelog "fovea (${CPACK_DEBIAN_PACKAGE_VERSION}) ${release}; urgency=medium\n\n"
  "  * CHANGELOG.md in the source lists the changes.\n\n -- ${CPACK_PACKAGE_CONTACT}  ${date}\n")
execute_process(COMMAND gzip -9nf ${PROJECT_BINARY_DIR}/changelog COMMAND_ERROR_IS_FATAL ANY)
install(FILES ${PROJECT_BINARY_DIR}/changelog.gz TYPE DOC COMPONENT programs EXCLUDE_FROM_ALL)
install(FILES ${PROJECT_BINARY_DIR}/changelog.gz cmake/copyright DESTINATION ${CMAKE_INSTALL_DATADIR}/doc/libfovea-dev
  COMPONENT development EXCLUDE_FROM_ALL)

include(CPack)
