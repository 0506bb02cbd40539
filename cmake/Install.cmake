# What `cmake --install` copies, as two components: programs and development.
include(CMakePackageConfigHelpers)
include(GNUInstallDirs)

set(CMAKE_INSTALL_DEFAULT_COMPONENT_NAME programs)
install(TARGETS fovea fovea-server)
install(FILES LICENSE DESTINATION ${CMAKE_INSTALL_DATADIR}/fovea)
install(FILES cmake/copyright TYPE DOC)
install(DIRECTORY models DESTINATION ${CMAKE_INSTALL_DATADIR}/fovea FILES_MATCHING PATTERN *.md)
# The notices of the libraries whose code the programs hold, as Debian gives them.
foreach(package libcli11-dev libeigen3-dev libfmt-dev libhwy-dev libkainjow-mustache-dev libruy-dev libspdlog-dev
    nlohmann-json3-dev)
  install(FILES /usr/share/doc/${package}/copyright OPTIONAL
    DESTINATION ${CMAKE_INSTALL_DATADIR}/fovea/notices RENAME ${package}.txt)
endforeach()

set(CMAKE_INSTALL_DEFAULT_COMPONENT_NAME development)
get_property(libraries GLOBAL PROPERTY FOVEA_EXPORTED)
install(TARGETS ${libraries} EXPORT fovea
  ARCHIVE DESTINATION ${CMAKE_INSTALL_LIBDIR}/fovea INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
fovea_forbid_includes(include "src/|client/|server/")  # These are not installed.
# The protos lie beside their headers, where protoc looks by default.
install(DIRECTORY include/fovea proto/fovea ${PROJECT_BINARY_DIR}/proto/fovea TYPE INCLUDE
  FILES_MATCHING PATTERN *.h PATTERN *.proto)

set(package_folder ${CMAKE_INSTALL_LIBDIR}/cmake/fovea)
write_basic_package_version_file(fovea-config-version.cmake COMPATIBILITY SameMinorVersion)
install(EXPORT fovea NAMESPACE fovea:: FILE fovea-targets.cmake DESTINATION ${package_folder})
configure_file(cmake/fovea-config.cmake.in fovea-config.cmake @ONLY)
install(FILES ${PROJECT_BINARY_DIR}/fovea-config.cmake cmake/Dependencies.cmake cmake/Versions.cmake
  ${PROJECT_BINARY_DIR}/fovea-config-version.cmake DESTINATION ${package_folder})
