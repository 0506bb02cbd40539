# What only the programs need.
find_package(CLI11 REQUIRED)
find_package(spdlog REQUIRED)
pkg_check_modules(PROMETHEUS REQUIRED IMPORTED_TARGET prometheus-cpp-core)
find_library(CIVETWEB_LIBRARY civetweb REQUIRED)
