# gRPC's standard services, under the file names by which tools know them.
set(protos grpc/health/v1/health.proto)
configure_file(health.proto ${protos} COPYONLY)
foreach(version v1 v1alpha)
  list(APPEND protos grpc/reflection/${version}/reflection.proto)
  configure_file(reflection.proto.in grpc/reflection/${version}/reflection.proto @ONLY)
endforeach()
fovea_protos(fovea_grpc_proto ${CMAKE_CURRENT_BINARY_DIR} ${protos})
