# Two programs on the installed libraries: cmake -B build && cmake --build build
cmake_minimum_required(VERSION 3.25)
project(fovea_examples LANGUAGES CXX)

find_package(fovea 0.1 REQUIRED)

add_executable(vertical vertical.cc)
target_link_libraries(vertical PRIVATE fovea::core)

add_executable(ask-server ask_server.cc)
target_link_libraries(ask-server PRIVATE fovea::client fovea::core)
