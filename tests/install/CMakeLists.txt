# An outside project on the installed package. scripts/check-compatibility and scripts/long/package build it.
cmake_minimum_required(VERSION 3.25)
project(install_test LANGUAGES CXX)

find_package(fovea REQUIRED)

# Every installed header. With CMAKE_UNITY_BUILD they compile together, which is quick, and otherwise each alone.
find_path(installed fovea/base/status.h REQUIRED)
file(GLOB_RECURSE headers RELATIVE ${installed} ${installed}/fovea/*.h)
add_library(headers OBJECT)
foreach(header IN LISTS headers)
  file(CONFIGURE OUTPUT ${header}.cc CONTENT "#include <${header}>\n")
  target_sources(headers PRIVATE ${PROJECT_BINARY_DIR}/${header}.cc)
endforeach()
set_target_properties(headers PROPERTIES UNITY_BUILD_BATCH_SIZE 0)
target_link_libraries(headers PRIVATE fovea::client fovea::core)

# The released client of a pan-tilt head. The simulated head that it drives is not installed, so that comes from a
# checkout and its build.
if(RELEASE)
  add_executable(pan-tilt-head ${RELEASE}/client/examples/pan_tilt_head.cc)
  target_include_directories(pan-tilt-head PRIVATE ${CHECKOUT})
  target_link_libraries(pan-tilt-head
    PRIVATE ${CHECKOUT}/build/release/client/head/libfovea_head.a fovea::client fovea::core)
endif()
