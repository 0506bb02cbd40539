fovea_sources(sources client/cpp)
add_library(fovea_client STATIC ${sources})
target_include_directories(fovea_client PRIVATE ${PROJECT_SOURCE_DIR})
target_link_libraries(fovea_client PUBLIC fovea_wire)
target_link_libraries(fovea_client PRIVATE fovea::grpc absl::strings)
fovea_export(client)

# So that a client needs no codec, network runner or database.
file(GLOB headers *.h ${PROJECT_SOURCE_DIR}/include/fovea/client/*.h)
fovea_check_includes(client "base;frame;localize;wire" ${sources} ${headers})
