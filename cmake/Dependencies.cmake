# What the core and the client need. find_package(fovea) reads this file too.
# Every library comes from Debian 12; scripts/packages/ names the packages.
# Variables and targets carry the project's name, since an outer project shares them.
find_package(PkgConfig REQUIRED)
find_package(Threads REQUIRED)
find_package(absl REQUIRED)
find_package(Eigen3 3.4 REQUIRED NO_MODULE)
find_package(fmt REQUIRED)
find_package(OpenMP REQUIRED)
find_package(OpenSSL REQUIRED)
find_package(Protobuf REQUIRED)
find_package(SQLite3 3.35 REQUIRED)
find_package(TBB REQUIRED)
find_package(ZLIB REQUIRED)
pkg_check_modules(FOVEA_HIGHWAY REQUIRED IMPORTED_TARGET libhwy)
pkg_check_modules(FOVEA_LIBAV REQUIRED IMPORTED_TARGET libavcodec libavformat libavutil libswscale libswresample)
pkg_check_modules(FOVEA_LIBAV_LATE REQUIRED libavdevice libavfilter)  # Not linked: each is loaded when first needed.
pkg_check_modules(FOVEA_LIBPQ REQUIRED IMPORTED_TARGET libpq>=14)
pkg_check_modules(FOVEA_STILLS REQUIRED IMPORTED_TARGET
  lcms2 libavif>=0.11 libheif>=1.15 libisal libjpeg libjxl>=0.7 libpng libtiff-4>=4.5 libwebp libwebpdemux)
find_library(FOVEA_CSV_LIBRARY csv REQUIRED)
find_library(FOVEA_DNNL_LIBRARY dnnl REQUIRED)
find_library(FOVEA_YUV_LIBRARY yuv REQUIRED)

# pkg-config takes many seconds over the libraries of gRPC, and gRPC's own CMake files need its code generators.
add_library(fovea::grpc INTERFACE IMPORTED)
foreach(name grpc++ grpc gpr)
  find_library(FOVEA_${name}_LIBRARY ${name} REQUIRED)
  target_link_libraries(fovea::grpc INTERFACE ${FOVEA_${name}_LIBRARY})
endforeach()
target_link_libraries(fovea::grpc INTERFACE absl::statusor absl::synchronization)

# OpenCV's own CMake files come only with the package that installs all of its modules.
find_path(FOVEA_OPENCV_INCLUDE_DIR opencv2/core.hpp PATH_SUFFIXES opencv4 REQUIRED)
function(fovea_find_opencv)
  foreach(module IN LISTS ARGN)
    find_library(FOVEA_OPENCV_${module}_LIBRARY opencv_${module} REQUIRED)
    add_library(fovea::opencv_${module} UNKNOWN IMPORTED)
    set_target_properties(fovea::opencv_${module} PROPERTIES
      IMPORTED_LOCATION ${FOVEA_OPENCV_${module}_LIBRARY} INTERFACE_INCLUDE_DIRECTORIES ${FOVEA_OPENCV_INCLUDE_DIR})
  endforeach()
endfunction()
fovea_find_opencv(core imgproc)
