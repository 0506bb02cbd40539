fovea_library(fovea_head client/head fovea_client fovea_media)
target_compile_options(fovea_head PRIVATE -fopenmp-simd -fno-trapping-math)
