add_executable(example-pan-tilt-head pan_tilt_head.cc)
target_link_libraries(example-pan-tilt-head PRIVATE fovea_head)
