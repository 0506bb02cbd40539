add_executable(gaze-cues gaze/cues.cc)
target_include_directories(gaze-cues PRIVATE ${PROJECT_SOURCE_DIR})
target_link_libraries(gaze-cues PRIVATE fovea_gaze fovea_media)

add_executable(shot-cues shots/cues.cc)
target_include_directories(shot-cues PRIVATE ${PROJECT_SOURCE_DIR})
target_link_libraries(shot-cues PRIVATE fovea_motion)

add_executable(talk-cues talk/cues.cc)
target_include_directories(talk-cues PRIVATE ${PROJECT_SOURCE_DIR})
target_link_libraries(talk-cues PRIVATE fovea_talk fovea_media)
