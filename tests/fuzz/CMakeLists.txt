# One libFuzzer program for each family of parsers. scripts/long/fuzz builds and runs them.
function(fovea_fuzzer name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "SOURCES;USES")
  list(TRANSFORM arg_SOURCES PREPEND ${PROJECT_SOURCE_DIR}/)
  add_executable(fuzz-${name} ${name}.cc ${arg_SOURCES})
  target_include_directories(fuzz-${name} PRIVATE ${PROJECT_SOURCE_DIR})
  target_link_libraries(fuzz-${name} PRIVATE ${arg_USES})
  target_link_options(fuzz-${name} PRIVATE -fsanitize=fuzzer)
endfunction()

fovea_fuzzer(frames USES fovea_payload)
fovea_fuzzer(tables SOURCES client/cli/faces/face_labels.cc client/cli/datasets/npy.cc
  client/cli/points/point_table.cc
  USES fovea_frame fovea_table)

# Only the server's files that check payloads. The linker drops their functions that need the rest of it.
fovea_fuzzer(models USES fovea_payload fovea_nn ZLIB::ZLIB SOURCES server/models/built_in_models.cc
  server/models/face_models.cc
  server/models/model_kinds.cc server/models/motor_maps.cc server/models/stored_points.cc
  server/models/trajectory_models.cc)
target_compile_options(fuzz-models PRIVATE -ffunction-sections)
target_link_options(fuzz-models PRIVATE -Wl,--gc-sections)

# Generated code is most of the build time, and Protobuf's own to test.
target_compile_options(fovea_proto PRIVATE -O0 -g0 -fno-sanitize=undefined,float-cast-overflow)
