add_custom_target(benchmarks)

# One benchmark program, bench/programs/<name>.cc, built as bin/bench-<name>.
function(fovea_benchmark name)
  add_executable(bench-${name} programs/${name}.cc)
  target_link_libraries(bench-${name} PRIVATE fovea_test_support ${ARGN})
  add_dependencies(benchmarks bench-${name})
endfunction()
fovea_benchmark(serving fovea_server fovea_client)
fovea_benchmark(balls fovea_ball fovea_media)

fovea_find_opencv(saliency)
fovea_benchmark(saliency fovea_payload fovea_saliency_reference fovea::opencv_saliency CLI11::CLI11 PkgConfig::FOVEA_HIGHWAY)

fovea_find_opencv(features2d imgcodecs)
fovea_benchmark(localize fovea_localize fovea::opencv_features2d fovea::opencv_imgcodecs CLI11::CLI11 PkgConfig::FOVEA_HIGHWAY)

fovea_benchmark(kohonen_tuning fovea_head)
fovea_benchmark(saccades fovea_commands fovea_server)
fovea_benchmark(networks fovea_nn)
fovea_benchmark(trajectories fovea_trajectory fovea_table)

fovea_benchmark(faces fovea_commands fovea::opencv_imgcodecs CLI11::CLI11)
fovea_benchmark(rank_order fovea_commands fovea::opencv_imgcodecs)
fovea_benchmark(learned fovea_commands CLI11::CLI11)
fovea_benchmark(ball_facts absl::strings)
add_dependencies(bench-ball_facts fovea)

# What bench/run needs besides the programs.
file(GLOB library_jobs CONFIGURE_DEPENDS library/*.cc)
add_executable(bench-library ${library_jobs})
set_target_properties(bench-library PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
target_link_libraries(bench-library PRIVATE fovea_commands)
add_library(bench-avx2 MODULE programs/avx2.cc)
target_link_libraries(bench-avx2 PRIVATE PkgConfig::FOVEA_HIGHWAY)
add_dependencies(benchmarks bench-library bench-avx2)
fovea_benchmark(talk_and_text fovea_engine)
fovea_benchmark(client fovea_client fovea_media fovea_runtime)
