cmake_minimum_required(VERSION 3.25)
project(fovea VERSION 0.1.0 DESCRIPTION "Predicts where people look in video" LANGUAGES CXX)

option(FOVEA_DEVELOPER "Offer the tests and the benchmarks as targets" OFF)
set(FOVEA_SANITIZERS "" CACHE STRING "Sanitizers to build with, as for -fsanitize")

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
add_compile_options(-Wall -Wextra -Wno-missing-field-initializers -fno-math-errno)
if(FOVEA_SANITIZERS)
  add_compile_options(-fsanitize=${FOVEA_SANITIZERS} -fno-sanitize-recover=all -fno-omit-frame-pointer)
  # One instruction set besides the baseline is enough to find memory errors, and builds much faster.
  add_compile_definitions("HWY_DISABLED_TARGETS=(HWY_AVX3|HWY_AVX3_DL|HWY_SSE4|HWY_SSSE3)")
  add_compile_options($<$<CXX_COMPILER_ID:GNU>:-Wno-maybe-uninitialized>)  # Sanitizers make GCC 12 see them in <regex>.
  add_link_options(-fsanitize=${FOVEA_SANITIZERS})
endif()

include(cmake/Dependencies.cmake)
include(cmake/Targets.cmake)

add_subdirectory(proto)
add_subdirectory(src)
add_subdirectory(server)
add_subdirectory(client/cpp)
add_subdirectory(client/tools)
add_subdirectory(client/cli)
if(FOVEA_DEVELOPER)
  enable_testing()
  add_subdirectory(tests EXCLUDE_FROM_ALL)
  add_subdirectory(bench EXCLUDE_FROM_ALL)
endif()
