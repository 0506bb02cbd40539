# What scikit-build-core puts into the wheel fovea-engine: the component `wheel`.
enable_language(C)

# OpenCV's shared library needs all of LAPACK and of Fortran's runtime. Their archives give only what fovea calls.
foreach(module core imgproc)
  find_library(FOVEA_OPENCV_${module}_ARCHIVE libopencv_${module}.a REQUIRED)
  set_target_properties(fovea::opencv_${module} PROPERTIES IMPORTED_LOCATION ${FOVEA_OPENCV_${module}_ARCHIVE})
endforeach()
add_library(fovea_no_opengl STATIC wheel/no_opengl.c)
target_link_libraries(fovea::opencv_core INTERFACE fovea_no_opengl $<LINK_ONLY:TBB::tbb> $<LINK_ONLY:ZLIB::ZLIB>)
# The folders hold the reference versions, whichever other one the system prefers.
foreach(name lapack blas gfortran quadmath)
  find_library(FOVEA_${name}_ARCHIVE NAMES ${name}/lib${name}.a lib${name}.a HINTS ${CMAKE_C_IMPLICIT_LINK_DIRECTORIES})
  if(FOVEA_${name}_ARCHIVE) # Only x86 has quadmath.
    target_link_libraries(fovea::opencv_core INTERFACE ${FOVEA_${name}_ARCHIVE})
  endif()
endforeach()
foreach(program fovea fovea-server)
  target_link_options(${program} PRIVATE -Wl,--gc-sections)
endforeach()

# As data, below the environment's prefix, the programs keep their place relative to the libraries. As scripts they
# would each get a launcher from auditwheel, which starts Python first.
install(TARGETS fovea fovea-server DESTINATION ${SKBUILD_DATA_DIR}/bin COMPONENT wheel)

# auditwheel cannot see what is loaded late. These keep their names, beside the libraries that it adds.
foreach(name avdevice avfilter)
  file(REAL_PATH build/wheel-libraries/lib/lib${name}.so library)
  string(REGEX MATCH "lib${name}\\.so\\.[0-9]+" soname ${library})
  install(PROGRAMS ${library} DESTINATION ${SKBUILD_DATA_DIR}/libexec/fovea-engine RENAME ${soname} COMPONENT wheel)
endforeach()

# The client's wheel is pure, so its compiled part comes with this one.
add_library(halve MODULE client/python/halve.c)
target_compile_options(halve PRIVATE -O3)
install(TARGETS halve DESTINATION fovea_engine COMPONENT wheel)
