fovea_library(fovea_tools client/tools fovea_media)
target_link_libraries(fovea_tools PRIVATE ${YUV_LIBRARY})
