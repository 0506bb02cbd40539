# Offers the library fovea_<name> to other projects as fovea::<name>, whether they build it or find it installed.
function(fovea_export name)
  add_library(fovea::${name} ALIAS fovea_${name})
  set_target_properties(fovea_${name} PROPERTIES EXPORT_NAME ${name})
  target_compile_features(fovea_${name} INTERFACE cxx_std_20)
  set_property(GLOBAL APPEND PROPERTY FOVEA_EXPORTED fovea_${name})
endfunction()

# Every area.
add_library(fovea_core INTERFACE)
fovea_export(core)

# The .cc files in and below a folder, but for its main.cc.
function(fovea_sources variable folder)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/${folder}/*.cc)
  list(FILTER sources EXCLUDE REGEX "/main\\.cc$")
  foreach(source IN LISTS sources)
    # Highway includes such a file once for each instruction set, so it cannot share a unit with others.
    file(STRINGS ${source} is_kernel REGEX "define HWY_TARGET_INCLUDE")
    if(is_kernel)
      set_source_files_properties(${source} PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
      if(FOVEA_SANITIZERS)
        # These checks would keep every vector on the stack, a hundred times slower. Loads and stores stay checked.
        set_source_files_properties(${source} PROPERTIES COMPILE_OPTIONS
          "-O2;-fno-sanitize-address-use-after-scope;-fno-sanitize=null,alignment,object-size,pointer-overflow,vptr")
      endif()
    endif()
  endforeach()
  set(${variable} ${sources} PARENT_SCOPE)
endfunction()

# Fails if one of the files includes a header of the core from outside `name` and the list `areas`.
function(fovea_check_includes name areas)
  set(allowed v1/ internal/v1/)
  foreach(area IN LISTS name areas)
    get_property(headers GLOBAL PROPERTY FOVEA_HEADERS_OF_${area})
    list(APPEND allowed ${area}/ ${headers})
  endforeach()
  list(JOIN allowed "|" allowed)
  foreach(file IN LISTS ARGN)
    file(STRINGS ${file} strays REGEX "^#include \"(fovea|src)/")
    list(FILTER strays EXCLUDE REGEX "\"(fovea|src)/(${allowed})")
    if(strays)
      message(FATAL_ERROR "${file} reaches outside the areas that ${name} uses: ${strays}")
    endif()
  endforeach()
endfunction()

# Fails if a file in or below `folder` includes a header whose path starts with a match of `forbidden`, but for those
# named after it.
function(fovea_forbid_includes folder forbidden)
  file(GLOB_RECURSE files ${PROJECT_SOURCE_DIR}/${folder}/*.cc ${PROJECT_SOURCE_DIR}/${folder}/*.h)
  foreach(file IN LISTS files)
    file(STRINGS ${file} strays REGEX "^#include \"(${forbidden})")
    foreach(allowed IN LISTS ARGN)
      list(FILTER strays EXCLUDE REGEX "\"${allowed}\"")
    endforeach()
    if(strays)
      message(FATAL_ERROR "${file} includes what ${folder} may not use: ${strays}")
    endif()
  endforeach()
endfunction()

# One area of the core library: src/<name>/, include/fovea/<name>/ and its HEADERS directly in include/fovea, as the
# target fovea_<name>. It may include only the areas that it USES, and those must lie in lower layers.
function(fovea_area name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "LAYER" "HEADERS;USES;PUBLIC;PRIVATE")
  fovea_sources(sources src/${name})
  file(GLOB_RECURSE headers ${PROJECT_SOURCE_DIR}/src/${name}/*.h ${PROJECT_SOURCE_DIR}/include/fovea/${name}/*.h)
  set_property(GLOBAL PROPERTY FOVEA_HEADERS_OF_${name} ${arg_HEADERS})
  list(TRANSFORM arg_HEADERS PREPEND ${PROJECT_SOURCE_DIR}/include/fovea/)
  add_library(fovea_${name} STATIC ${sources})
  set_target_properties(fovea_${name} PROPERTIES FOVEA_LAYER ${arg_LAYER})
  target_include_directories(fovea_${name}
    PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include> PRIVATE ${PROJECT_SOURCE_DIR})
  target_link_libraries(fovea_${name} PUBLIC ${arg_PUBLIC} PRIVATE ${arg_PRIVATE})
  target_link_libraries(fovea_core INTERFACE fovea_${name})
  fovea_export(${name})

  foreach(area IN LISTS arg_USES)
    get_target_property(layer fovea_${area} FOVEA_LAYER)
    if(NOT layer LESS arg_LAYER)
      message(FATAL_ERROR "${name} (layer ${arg_LAYER}) may not use ${area} (layer ${layer})")
    endif()
    target_link_libraries(fovea_${name} PUBLIC fovea_${area})
  endforeach()

  fovea_check_includes(${name} "${arg_USES}" ${sources} ${headers} ${arg_HEADERS})
endfunction()

# A library outside the core, from the .cc files of one folder. Its headers are included by their whole path.
function(fovea_library name folder)
  fovea_sources(sources ${folder})
  add_library(${name} STATIC ${sources})
  target_include_directories(${name} PUBLIC ${PROJECT_SOURCE_DIR})
  target_link_libraries(${name} PUBLIC ${ARGN})
endfunction()

# Compiles a text file into a target: "<file's name>.h" defines it as the std::string_view `constant`.
function(fovea_embed target file constant)
  cmake_path(GET file FILENAME name)
  file(READ ${file} text)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${file})
  file(CONFIGURE OUTPUT embedded/${name}.h @ONLY CONTENT
    "#pragma once\n#include <string_view>\ninline constexpr std::string_view @constant@ = R\"fovea(@text@)fovea\";\n")
  target_include_directories(${target} SYSTEM PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/embedded)
endfunction()

# A line of models/versions.cmake: a model, the number of its next version, and that version's files.
function(fovea_built_in model version)
  math(EXPR next "0${newest_${model}} + 1")
  if(NOT version EQUAL next)
    message(FATAL_ERROR "models/versions.cmake lists ${model}@${version} where ${model}@${next} is due")
  endif()
  set(newest_${model} ${version} PARENT_SCOPE)
  foreach(file IN LISTS ARGN)
    set(path ${PROJECT_SOURCE_DIR}/models/${file})
    # The hash makes the source change with the file, which only the assembler reads.
    file(SHA256 ${path} hash)
    set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${path})
    string(MAKE_C_IDENTIFIER fovea_${model}_${version}_${file} label)
    string(CONFIGURE [[
asm(".pushsection .rodata\n.ident \"@hash@\"\n@label@:\n.incbin \"@path@\"\n@label@_end:\n.popsection");
extern "C" __attribute__((visibility("hidden"))) const char @label@[], @label@_end[];
]] definition @ONLY)
    string(APPEND definitions "${definition}")
    string(APPEND rows "      {\"${model}\", ${version}, {${label}, ${label}_end}},\n")
  endforeach()
  set(definitions "${definitions}" PARENT_SCOPE)
  set(rows "${rows}" PARENT_SCOPE)
endfunction()

# Compiles the files of models/versions.cmake into a target, as src/built_in/file_table.h declares them.
function(fovea_embed_built_ins target)
  include(${PROJECT_SOURCE_DIR}/models/versions.cmake)
  set(source ${CMAKE_CURRENT_BINARY_DIR}/built_in/file_table.cc)
  file(CONFIGURE OUTPUT ${source} @ONLY CONTENT [[
#include "src/built_in/file_table.h"
@definitions@
std::span<const fovea::BuiltInFile> fovea::BuiltInFileTable() {
  static const BuiltInFile kFiles[] = {
@rows@  };
  return kFiles;
}
]])
  # Link-time optimisation would part the labels from the code that uses them.
  set_source_files_properties(${source} PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON COMPILE_OPTIONS -fno-lto)
  target_sources(${target} PRIVATE ${source})
endfunction()
