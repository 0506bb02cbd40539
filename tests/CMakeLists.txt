find_package(GTest REQUIRED)
include(GoogleTest)

fovea_library(fovea_test_support tests/support fovea_frame GTest::gmock)
target_compile_definitions(fovea_test_support PRIVATE FOVEA_SAMPLE_DIR="${PROJECT_SOURCE_DIR}/build/sample")
find_package(JPEG REQUIRED)  # Writes the kinds of JPEG that ffmpeg cannot.
target_link_libraries(fovea_test_support PRIVATE JPEG::JPEG PkgConfig::FOVEA_LIBAV)
add_custom_target(tests)

# The tests of one folder, as one program. Its files compile as one unit: most of their build time is headers.
function(fovea_tests folder)
  set(name ${folder}_test)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${folder}/*_test.cc)
  add_executable(${name} ${sources})
  target_link_libraries(${name} PRIVATE fovea_test_support GTest::gmock_main ${ARGN})
  target_compile_options(${name} PRIVATE -O0)
  set_target_properties(${name} PROPERTIES
    RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
  gtest_discover_tests(${name} DISCOVERY_MODE PRE_TEST DISCOVERY_TIMEOUT 60 NO_PRETTY_VALUES
    PROPERTIES LABELS ${folder} TIMEOUT 300
      ENVIRONMENT LSAN_OPTIONS=suppressions=${CMAKE_CURRENT_SOURCE_DIR}/known_leaks.txt:print_suppressions=0)
  add_dependencies(tests ${name})
endfunction()

fovea_tests(base)
fovea_tests(runtime fovea_runtime)
fovea_tests(store fovea_store PkgConfig::FOVEA_SQLITE)
fovea_tests(table fovea_table)
fovea_tests(motion fovea_motion)
fovea_tests(trajectory fovea_trajectory PkgConfig::FOVEA_HIGHWAY)
fovea_tests(nn fovea_nn ZLIB::ZLIB)
if(FOVEA_NN_BACKEND STREQUAL ruy)
  target_compile_definitions(nn_test PRIVATE FOVEA_NN_RUY)
else()
  # All of arm64's back end but ruy's matrix product is tested here too.
  fovea_library(fovea_nn_portable src/nn/portable fovea_nn PkgConfig::FOVEA_HIGHWAY)
  target_link_libraries(nn_test PRIVATE fovea_nn_portable)
endif()
fovea_tests(scoring fovea_scoring PkgConfig::FOVEA_HIGHWAY)
fovea_tests(localize fovea_localize PkgConfig::FOVEA_HIGHWAY)
fovea_tests(ball fovea_ball PkgConfig::FOVEA_HIGHWAY)
fovea_tests(face fovea_payload PkgConfig::FOVEA_HIGHWAY)
fovea_tests(text fovea_text)
fovea_tests(talk fovea_talk)
fovea_tests(fusion fovea_fusion Eigen3::Eigen)
fovea_tests(saccade fovea_head)
fovea_tests(reframe fovea_reframe)
fovea_tests(gaze fovea_engine)
fovea_tests(engine fovea_engine)
fovea_tests(render fovea_render)
target_compile_definitions(render_test PRIVATE FOVEA_FIXTURE_DIR="${CMAKE_CURRENT_SOURCE_DIR}/fixtures")

fovea_tests(frame PkgConfig::FOVEA_HIGHWAY)

fovea_tests(media fovea_media OpenSSL::SSL)

fovea_tests(cli fovea_commands)

# The slow references are optimised and uninstrumented in every build: they are the yardstick, not the subject.
fovea_library(fovea_saliency_reference tests/saliency/reference fovea_test_support)
target_compile_options(fovea_saliency_reference PRIVATE -O3 -fopenmp-simd -ffp-contract=fast -fno-sanitize=all)
set_target_properties(fovea_saliency_reference PROPERTIES UNITY_BUILD ON)
fovea_tests(saliency fovea_saliency fovea_saliency_reference PkgConfig::FOVEA_HIGHWAY)

fovea_tests(server fovea_server fovea_client fovea_head)
fovea_tests(e2e fovea_client fovea_engine fovea_head fovea_payload)
target_compile_definitions(e2e_test PRIVATE FOVEA_BIN_DIR="${CMAKE_RUNTIME_OUTPUT_DIRECTORY}")
target_compile_definitions(e2e_test PRIVATE FOVEA_FIXTURE_DIR="${CMAKE_CURRENT_SOURCE_DIR}/fixtures")
add_dependencies(e2e_test fovea fovea-server example-pan-tilt-head)

fovea_tests(operation fovea_server fovea_commands fovea_grpc_proto fovea::grpc)
target_compile_definitions(operation_test PRIVATE FOVEA_BIN_DIR="${CMAKE_RUNTIME_OUTPUT_DIRECTORY}")
add_dependencies(operation_test fovea fovea-server)
