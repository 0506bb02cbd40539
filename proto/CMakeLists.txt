# Messages only: the server and the client find the services through their descriptors.
file(GLOB own_protos CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} fovea/v1/*.proto fovea/internal/v1/*.proto)
set(protos ${own_protos} grpc/health/v1/health.proto)
find_path(FOVEA_GRPC_PROTO_DIR grpc/health/v1/health.proto PATH_SUFFIXES share/grpc-proto REQUIRED)
list(TRANSFORM protos REPLACE "\\.proto$" ".pb.cc" OUTPUT_VARIABLE sources)
list(TRANSFORM protos REPLACE "\\.proto$" ".pb.h" OUTPUT_VARIABLE headers)
add_custom_command(
  OUTPUT ${sources} ${headers}
  COMMAND protobuf::protoc -I ${CMAKE_CURRENT_SOURCE_DIR} -I ${FOVEA_GRPC_PROTO_DIR}
    --cpp_out ${CMAKE_CURRENT_BINARY_DIR} ${protos}
  DEPENDS ${own_protos})

add_custom_target(fovea_proto_sources DEPENDS ${sources})

add_library(fovea_proto STATIC ${sources})
set_target_properties(fovea_proto PROPERTIES UNITY_BUILD OFF)  # Generated files share their local names.
add_dependencies(fovea_proto fovea_proto_sources)
target_include_directories(fovea_proto SYSTEM PUBLIC $<BUILD_INTERFACE:${CMAKE_CURRENT_BINARY_DIR}>)
target_link_libraries(fovea_proto PUBLIC protobuf::libprotobuf)
fovea_export(proto)

# Apart from the rest, since only the server needs them.
set(reflection grpc/reflection/v1/reflection grpc/reflection/v1alpha/reflection)
list(TRANSFORM reflection APPEND .proto OUTPUT_VARIABLE protos)
list(TRANSFORM reflection APPEND .pb.cc OUTPUT_VARIABLE sources)
list(TRANSFORM reflection APPEND .pb.h OUTPUT_VARIABLE headers)
add_custom_command(
  OUTPUT ${sources} ${headers}
  COMMAND protobuf::protoc -I ${FOVEA_GRPC_PROTO_DIR} --cpp_out ${CMAKE_CURRENT_BINARY_DIR} ${protos})
add_custom_target(fovea_reflection_sources DEPENDS ${sources})
add_dependencies(fovea_proto_sources fovea_reflection_sources)

add_library(fovea_reflection_proto STATIC ${sources})
set_target_properties(fovea_reflection_proto PROPERTIES UNITY_BUILD OFF)
add_dependencies(fovea_reflection_proto fovea_reflection_sources)
target_link_libraries(fovea_reflection_proto PUBLIC fovea_proto)
