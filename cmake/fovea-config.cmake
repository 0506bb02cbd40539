# What find_package(fovea) reads. It gives fovea::core, fovea::client, and each area of the core, such as fovea::gaze.
cmake_policy(VERSION 3.25)
if(NOT TARGET fovea::core)
  block(SCOPE_FOR VARIABLES)
    include(${CMAKE_CURRENT_LIST_DIR}/Dependencies.cmake)
    include(${CMAKE_CURRENT_LIST_DIR}/fovea-targets.cmake)
  endblock()
endif()
