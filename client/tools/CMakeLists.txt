fovea_library(fovea_tools client/tools fovea_client fovea_head fovea_media fovea_payload fovea_runtime fovea_table)
target_link_libraries(fovea_tools PRIVATE ${FOVEA_YUV_LIBRARY})
fovea_embed(fovea_tools scoring/report.html kReportHtml)
