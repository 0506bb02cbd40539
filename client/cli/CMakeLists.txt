file(GLOB cli_sources CONFIGURE_DEPENDS *.cc)
add_executable(fovea ${cli_sources})
target_link_libraries(fovea PRIVATE fovea_tools fovea_server absl::synchronization CLI11::CLI11 spdlog::spdlog)
set_target_properties(fovea PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)  # CLI11 is slow to compile.
