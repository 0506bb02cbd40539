add_custom_target(fovea_proto_sources)  # All generated code, for the linter.

# A library of the messages in some protos, named relative to `folder`. The server and the client find the services
# through their descriptors, so these need no code.
function(fovea_protos name folder)
  list(TRANSFORM ARGN PREPEND ${folder}/ OUTPUT_VARIABLE protos)
  list(TRANSFORM ARGN REPLACE "\\.proto$" ".pb.cc" OUTPUT_VARIABLE sources)
  list(TRANSFORM ARGN REPLACE "\\.proto$" ".pb.h" OUTPUT_VARIABLE headers)
  add_custom_command(OUTPUT ${sources} ${headers} DEPENDS ${protos}
    COMMAND protobuf::protoc -I ${folder} --cpp_out ${CMAKE_CURRENT_BINARY_DIR} ${protos})
  add_custom_target(${name}_generated DEPENDS ${sources})
  add_dependencies(fovea_proto_sources ${name}_generated)

  add_library(${name} STATIC ${sources})
  set_target_properties(${name} PROPERTIES UNITY_BUILD OFF)  # Generated files share their local names.
  add_dependencies(${name} ${name}_generated)
  target_include_directories(${name} SYSTEM PUBLIC $<BUILD_INTERFACE:${CMAKE_CURRENT_BINARY_DIR}>)
  target_link_libraries(${name} PUBLIC protobuf::libprotobuf)
endfunction()

file(GLOB protos CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} fovea/v1/*.proto fovea/internal/v1/*.proto)
fovea_protos(fovea_proto ${CMAKE_CURRENT_SOURCE_DIR} ${protos})
fovea_export(proto)
