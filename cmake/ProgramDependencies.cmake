# What only the programs need.
fovea_find_config(CLI11 2.1)
fovea_find_config(spdlog 1.10)
fovea_find_modules(PROMETHEUS prometheus-cpp-core>=1.0)
fovea_find_header(CivetWeb 1.15 civetweb.h CIVETWEB_VERSION_MAJOR CIVETWEB_VERSION_MINOR)
find_library(CIVETWEB_LIBRARY civetweb REQUIRED)
find_path(MUSTACHE_INCLUDE_DIR kainjow/mustache.hpp REQUIRED)  # It states no version.
