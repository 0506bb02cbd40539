# A program that builds fovea with itself: cmake -B build -DFOVEA_URL=URL && cmake --build build
cmake_minimum_required(VERSION 3.25)
project(look LANGUAGES CXX)

include(FetchContent)
FetchContent_Declare(fovea GIT_REPOSITORY ${FOVEA_URL} GIT_TAG origin/HEAD)  # Pin a commit in a project of your own.
FetchContent_MakeAvailable(fovea)

add_executable(look main.cc)
target_link_libraries(look PRIVATE fovea::core)
