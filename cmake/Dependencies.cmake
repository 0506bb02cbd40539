# What the core and the client need. find_package(fovea) reads this file too.
# Each library has its oldest version here, and again with its package in scripts/packages/build.txt.
# Variables and targets carry the project's name, since an outer project shares them.
include(${CMAKE_CURRENT_LIST_DIR}/Versions.cmake)
find_package(Threads REQUIRED)
find_package(OpenSSL 3.0 REQUIRED)
find_package(Protobuf 3.21 REQUIRED)
find_package(ZLIB 1.2.13 REQUIRED)
fovea_find_config(absl 20220623)
fovea_find_config(Eigen3 3.4)
fovea_find_config(fmt 9.1)
fovea_find_config(nlohmann_json 3.11)
fovea_find_config(TBB 2021.8)
fovea_find_modules(FOVEA_HIGHWAY libhwy>=1.0.3)
# These are the versions in FFmpeg 5.1. The last two are not linked: each is loaded when first needed.
fovea_find_modules(FOVEA_LIBAV libavcodec>=59.37 libavformat>=59.27 libavutil>=57.28 libswscale>=6.7 libswresample>=4.7)
fovea_find_modules(FOVEA_LIBAV_LATE libavdevice>=59.7 libavfilter>=8.44)
fovea_find_modules(FOVEA_LIBPQ libpq>=14)
fovea_find_modules(FOVEA_SQLITE sqlite3>=3.35)
fovea_find_modules(FOVEA_STILLS lcms2>=2.14 libavif>=0.11 libheif>=1.15 libisal>=2.30 libjpeg>=2.1 libjxl>=0.7
  libpng>=1.6.39 libtiff-4>=4.5 libwebp>=1.2.4 libwebpdemux>=1.2.4)
fovea_find_header(libcsv 3.0.3 csv.h CSV_MAJOR CSV_MINOR CSV_RELEASE)
find_library(FOVEA_CSV_LIBRARY csv REQUIRED)
fovea_find_header(libyuv 1857 libyuv/version.h LIBYUV_VERSION)
find_library(FOVEA_YUV_LIBRARY yuv REQUIRED)

# oneDNN has no vectorised int8 kernels for NEON.
if(CMAKE_SYSTEM_PROCESSOR STREQUAL aarch64)
  set(FOVEA_NN_BACKEND ruy CACHE STRING "What runs the networks: onednn or ruy")
else()
  set(FOVEA_NN_BACKEND onednn CACHE STRING "What runs the networks: onednn or ruy")
endif()
if(FOVEA_NN_BACKEND STREQUAL ruy)
  find_package(ruy REQUIRED)  # It has no version numbers.
elseif(FOVEA_NN_BACKEND STREQUAL onednn)
  # oneDNN's own CMake files need the headers of OpenCL.
  fovea_find_header(oneDNN 2.6 oneapi/dnnl/dnnl_version.h DNNL_VERSION_MAJOR DNNL_VERSION_MINOR)
  find_library(FOVEA_DNNL_LIBRARY dnnl REQUIRED)
  find_package(OpenMP REQUIRED)
else()
  message(FATAL_ERROR "FOVEA_NN_BACKEND is '${FOVEA_NN_BACKEND}'; set it to onednn or ruy")
endif()

# pkg-config takes many seconds over the libraries of gRPC, and gRPC's own CMake files need its code generators.
fovea_find_header(gRPC 1.51 grpcpp/version_info.h GRPC_CPP_VERSION_MAJOR GRPC_CPP_VERSION_MINOR)
add_library(fovea::grpc INTERFACE IMPORTED)
foreach(name grpc++ grpc gpr)
  find_library(FOVEA_${name}_LIBRARY ${name} REQUIRED)
  target_link_libraries(fovea::grpc INTERFACE ${FOVEA_${name}_LIBRARY})
endforeach()
target_link_libraries(fovea::grpc INTERFACE absl::statusor absl::synchronization)

# OpenCV's own CMake files come only with the package that installs all of its modules.
find_path(FOVEA_OpenCV_INCLUDE_DIR opencv2/core.hpp PATH_SUFFIXES opencv4 REQUIRED)
fovea_find_header(OpenCV 4.6 opencv2/core/version.hpp CV_VERSION_MAJOR CV_VERSION_MINOR)
function(fovea_find_opencv)
  foreach(module IN LISTS ARGN)
    find_library(FOVEA_OPENCV_${module}_LIBRARY opencv_${module} REQUIRED)
    add_library(fovea::opencv_${module} UNKNOWN IMPORTED)
    set_target_properties(fovea::opencv_${module} PROPERTIES
      IMPORTED_LOCATION ${FOVEA_OPENCV_${module}_LIBRARY} INTERFACE_INCLUDE_DIRECTORIES ${FOVEA_OpenCV_INCLUDE_DIR})
  endforeach()
endfunction()
fovea_find_opencv(core imgproc)
