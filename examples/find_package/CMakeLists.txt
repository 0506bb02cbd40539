# A program on the installed libraries: cmake -B build && cmake --build build
cmake_minimum_required(VERSION 3.25)
project(ask_server LANGUAGES CXX)

find_package(fovea 0.1 REQUIRED)

add_executable(ask-server main.cc)
target_link_libraries(ask-server PRIVATE fovea::client fovea::core)
