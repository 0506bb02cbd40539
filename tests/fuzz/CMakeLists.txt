# One libFuzzer program for each family of parsers. scripts/long/fuzz builds and runs them.
function(fovea_fuzzer name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "SOURCES;USES")
  list(TRANSFORM arg_SOURCES PREPEND ${PROJECT_SOURCE_DIR}/)
  add_executable(fuzz-${name} ${name}.cc ${arg_SOURCES})
  target_include_directories(fuzz-${name} PRIVATE ${PROJECT_SOURCE_DIR})
  target_link_libraries(fuzz-${name} PRIVATE ${arg_USES})
  target_link_options(fuzz-${name} PRIVATE -fsanitize=fuzzer)
endfunction()

fovea_fuzzer(frames USES fovea_media fovea_wire)
fovea_fuzzer(tables SOURCES client/cli/faces/face_labels.cc client/cli/datasets/npy.cc
  client/cli/points/point_table.cc
  USES fovea_frame fovea_table)

fovea_fuzzer(models USES fovea_models fovea_nn ZLIB::ZLIB)

# Generated code is most of the build time, and Protobuf's own to test.
target_compile_options(fovea_proto PRIVATE -O0 -g0 -fno-sanitize=undefined,float-cast-overflow)
