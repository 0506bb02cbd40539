cmake_minimum_required(VERSION 3.25)
project(fovea VERSION 0.1.0 DESCRIPTION "Predicts where people look in video" LANGUAGES CXX)

if(PROJECT_IS_TOP_LEVEL)
  option(FOVEA_DEVELOPER "Offer the tests and the benchmarks as targets" OFF)
  set(FOVEA_SANITIZERS "" CACHE STRING "Sanitizers to build with, as for -fsanitize")
  set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
else()
  # Another project builds only the libraries that it links, and sees no warnings from their headers.
  set_directory_properties(PROPERTIES EXCLUDE_FROM_ALL ON SYSTEM ON)
endif()

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)  # There are none, and scanning would defeat the unity build and ccache.
# A shared library may hold these. No function of theirs can be replaced, so they are inlined as in a program.
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
add_compile_options(-fno-semantic-interposition)
add_compile_options(-Wall -Wextra -Wno-missing-field-initializers -fno-math-errno)
add_compile_options("$<$<CONFIG:>:-O2;-DNDEBUG>")  # Without a build type CMake would not optimise at all.
if(CMAKE_SYSTEM_PROCESSOR MATCHES "^(aarch64|arm64)$")
  # Plain code rounds as on x86-64, whose baseline cannot fuse a product with a sum. Kernels ask for that by name.
  add_compile_options(-ffp-contract=off)
  add_compile_options(-Wno-psabi)  # GCC would note each pair of floats that versions before 10 passed differently.
  # Every processor has NEON, and on most of those with SVE the vectors are no wider.
  add_compile_definitions(HWY_COMPILE_ONLY_STATIC "HWY_DISABLED_TARGETS=(HWY_SVE|HWY_SVE2|HWY_SVE_256|HWY_SVE2_128)")
elseif(FOVEA_SANITIZERS)
  # One instruction set besides the baseline is enough to find memory errors, and builds much faster.
  add_compile_definitions("HWY_DISABLED_TARGETS=((HWY_AVX2-1)|HWY_SSE4|HWY_SSSE3)")
else()
  # Lower bits are newer sets. The kernels use nothing that those add to AVX-512.
  add_compile_definitions("HWY_DISABLED_TARGETS=(HWY_AVX3-1)")
endif()
if(FOVEA_SANITIZERS)
  add_compile_options(-fsanitize=${FOVEA_SANITIZERS} -fno-sanitize-recover=all -fno-omit-frame-pointer)
  add_compile_options($<$<CXX_COMPILER_ID:GNU>:-Wno-maybe-uninitialized>)  # Sanitizers make GCC 12 see them in <regex>.
  add_link_options(-fsanitize=${FOVEA_SANITIZERS})
endif()

include(cmake/Versions.cmake)
if(CMAKE_CXX_COMPILER_ID STREQUAL GNU)
  fovea_require(GCC ${CMAKE_CXX_COMPILER_VERSION} 12)
endif()
include(cmake/Dependencies.cmake)
include(cmake/Targets.cmake)

add_subdirectory(proto)
add_subdirectory(src)
add_subdirectory(client/cpp)
if(NOT PROJECT_IS_TOP_LEVEL)
  return()
endif()

include(cmake/ProgramDependencies.cmake)
# What the programs share. Unlike the library, it may name flags and tune its process.
fovea_library(fovea_program src/program fovea_media fovea_runtime absl::strings CLI11::CLI11)
target_compile_definitions(fovea_program PRIVATE FOVEA_VERSION="${PROJECT_VERSION}")
target_link_libraries(fovea_program PRIVATE absl::synchronization PkgConfig::FOVEA_LIBAV fovea_nn)
add_subdirectory(server)
add_subdirectory(client/head)
add_subdirectory(client/cli)
fovea_forbid_includes(src "client/|server/")
fovea_forbid_includes(server "client/|fovea/client/")
fovea_forbid_includes(client/cli server/ server/server.h)  # It may start a server, and then calls it like any client.
include(cmake/Install.cmake)
include(cmake/ShellSupport.cmake)
include(cmake/DebianPackages.cmake)
if(SKBUILD)
  include(wheel/Wheel.cmake)
endif()
if(FOVEA_SANITIZERS MATCHES fuzzer)
  add_subdirectory(tests/fuzz)
endif()
if(FOVEA_DEVELOPER)
  enable_testing()
  add_subdirectory(tests EXCLUDE_FROM_ALL)
  add_subdirectory(client/examples EXCLUDE_FROM_ALL)
  if(NOT CMAKE_CROSSCOMPILING)  # These need most of OpenCV, and a processor that is not emulated.
    add_subdirectory(bench EXCLUDE_FROM_ALL)
    add_subdirectory(training EXCLUDE_FROM_ALL)
  endif()
endif()
