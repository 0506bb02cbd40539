# The commands and their flags go into the program, as one unit, since CLI11 is slow to compile. What they are built
# from is a library, which the tests and the benchmarks link too.
file(GLOB_RECURSE program_sources CONFIGURE_DEPENDS *_command.cc flags/*.cc)
list(APPEND program_sources main.cc interrupts.cc)
list(TRANSFORM program_sources PREPEND ${CMAKE_CURRENT_SOURCE_DIR}/ REGEX "^[^/]")
fovea_sources(library_sources client/cli)
list(REMOVE_ITEM library_sources ${program_sources})

add_library(fovea_commands STATIC ${library_sources})
target_include_directories(fovea_commands PUBLIC ${PROJECT_SOURCE_DIR})
target_link_libraries(fovea_commands
  PUBLIC fovea_program fovea_client fovea_engine fovea_head fovea_render fovea_table
  PRIVATE fovea::grpc ${FOVEA_YUV_LIBRARY})
fovea_embed(fovea_commands score/report.html kReportHtml)

add_executable(fovea ${program_sources})
target_link_libraries(fovea PRIVATE fovea_commands fovea_server absl::synchronization spdlog::spdlog)
set_target_properties(fovea PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
