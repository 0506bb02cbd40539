add_subdirectory(proto)

fovea_library(fovea_server server fovea_program fovea_render)
target_link_libraries(fovea_server PRIVATE fovea::grpc fovea_grpc_proto OpenSSL::Crypto absl::strings absl::time
  absl::synchronization PkgConfig::PROMETHEUS
  ${CIVETWEB_LIBRARY} spdlog::spdlog)
target_compile_definitions(fovea_server PUBLIC FOVEA_VERSION="${PROJECT_VERSION}")

add_executable(fovea-server main.cc)
target_link_libraries(fovea-server PRIVATE fovea_server spdlog::spdlog)
