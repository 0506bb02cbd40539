# Loading shared libraries would take the command line longer than all of its work on a photo. So it is linked in a way
# of its own, which no source and no other target knows of: what comes first on its link line leaves the shared
# libraries after it unneeded.
#
# DebianPackages.cmake must name each library that is loaded late and that fovea-server does not link, and Install.cmake
# the notice of each that is linked in.
set(FOVEA_LOADED_LATE
  avcodec avfilter avformat avutil swresample swscale  # Video, and unusual stills.
  pq sqlite3 crypto ssl cares civetweb csv png
  hwy  # It spends 3 ms on timing its clock.
  liblapack.so.3 libblas.so.3 libGLX.so.0)  # OpenCV names these.
set(FOVEA_LINKED_IN opencv_imgproc opencv_core grpc++ grpc gpr upb address_sorting re2 protobuf)  # And Abseil.

# Writes a source that has a stub for each function of the shared libraries. The first call loads the library.
function(fovea_write_stubs source)
  set(stubs "")
  foreach(name IN LISTS ARGN)
    find_library(FOVEA_SHARED_${name} ${name} REQUIRED)
    set(library ${FOVEA_SHARED_${name}})
    execute_process(COMMAND ${CMAKE_OBJDUMP} --private-headers --dynamic-syms ${library}
      OUTPUT_VARIABLE listing COMMAND_ERROR_IS_FATAL ANY)
    string(REGEX MATCH "SONAME +([^\n]+)" ignored "${listing}")
    set(soname ${CMAKE_MATCH_1})
    string(REGEX MATCHALL " g +DF \\.text[^\n]+" functions "${listing}")
    list(TRANSFORM functions REPLACE ".* " "")
    list(TRANSFORM functions APPEND " ${soname}\n")
    list(JOIN functions "stub " lines)
    string(APPEND stubs "stub ${lines}")
  endforeach()
  configure_file(${PROJECT_SOURCE_DIR}/cmake/stubs.cc.in ${source} @ONLY)
endfunction()

# The files of the static libraries that a target links, however indirectly.
function(fovea_own_archives variable target)
  set(met ${target})
  set(waiting ${target})
  while(waiting)
    list(POP_FRONT waiting next)
    get_target_property(used ${next} LINK_LIBRARIES)
    list(FILTER used INCLUDE REGEX "^fovea_")
    list(REMOVE_ITEM used ${met})
    list(APPEND met ${used})
    list(APPEND waiting ${used})
  endwhile()
  list(POP_FRONT met)
  list(TRANSFORM met REPLACE ".+" "$<TARGET_FILE:\\0>")
  set(${variable} ${met} PARENT_SCOPE)
endfunction()

function(fovea_start_quickly program)
  if(FOVEA_SANITIZERS OR NOT CMAKE_SYSTEM_PROCESSOR STREQUAL "x86_64")
    return()
  endif()
  set(source ${CMAKE_CURRENT_BINARY_DIR}/${program}_stubs.cc)
  fovea_write_stubs(${source} ${FOVEA_LOADED_LATE})
  set_source_files_properties(${source} PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON COMPILE_OPTIONS -fno-lto)
  target_sources(${program} PRIVATE ${source})

  foreach(name IN LISTS FOVEA_LINKED_IN)
    find_library(FOVEA_STATIC_${name} lib${name}.a REQUIRED)
    list(APPEND archives ${FOVEA_STATIC_${name}})
  endforeach()
  cmake_path(GET FOVEA_STATIC_grpc PARENT_PATH folder)
  file(GLOB abseil ${folder}/libabsl_*.a)
  list(APPEND archives ${abseil})
  list(TRANSFORM archives REPLACE ".*/" "" OUTPUT_VARIABLE names)
  list(JOIN names ":" names)
  target_link_options(${program} PRIVATE LINKER:--as-needed,--gc-sections,--exclude-libs,${names})

  # fovea's own archives are in the group, so that all that they need is found before any shared library is met.
  fovea_own_archives(own ${program})
  find_library(FOVEA_SHARED_tbb tbb REQUIRED)
  target_link_libraries(${program} PRIVATE -Wl,--start-group ${own} ${archives} -Wl,--end-group ${FOVEA_SHARED_tbb})
endfunction()
