fovea_library(fovea_client client/cpp fovea_wire)
target_link_libraries(fovea_client PRIVATE PkgConfig::GRPC absl::strings)
fovea_export(client)
