# Ways to find a library that stop with one plain message if it is too old. find_package(fovea) reads this file too.
find_package(PkgConfig REQUIRED)

function(fovea_require name found minimum)
  if(found VERSION_LESS minimum)
    message(FATAL_ERROR "${name} ${found} is too old: fovea needs ${minimum} or later. See docs/install.md.")
  endif()
endfunction()

# A library with CMake files of its own. Asked for a version, many of those would also refuse the later ones.
macro(fovea_find_config name minimum)
  find_package(${name} CONFIG REQUIRED)
  fovea_require(${name} "${${name}_VERSION}" ${minimum})
endmacro()

# Libraries that pkg-config knows, each as NAME>=MINIMUM, as the target PkgConfig::<prefix>.
function(fovea_find_modules prefix)
  pkg_check_modules(${prefix} QUIET IMPORTED_TARGET ${ARGN})
  if(${prefix}_FOUND)
    return()
  endif()
  # CMake's own error does not say which one failed.
  foreach(module IN LISTS ARGN)
    string(REGEX MATCH "(.+)>=(.+)" module ${module})
    set(name ${CMAKE_MATCH_1})
    set(minimum ${CMAKE_MATCH_2})
    unset(FOVEA_MODULE_FOUND CACHE)
    pkg_check_modules(FOVEA_MODULE QUIET ${name})
    if(NOT FOVEA_MODULE_FOUND)
      message(FATAL_ERROR "pkg-config does not find ${name}: fovea needs ${minimum} or later. See docs/install.md.")
    endif()
    fovea_require(${name} "${FOVEA_MODULE_VERSION}" ${minimum})
  endforeach()
  pkg_check_modules(${prefix} REQUIRED IMPORTED_TARGET ${ARGN})
endfunction()

# A library whose version only a header tells, as the macros named last. Sets FOVEA_<name>_INCLUDE_DIR.
function(fovea_find_header name minimum header)
  find_path(FOVEA_${name}_INCLUDE_DIR ${header} REQUIRED)
  set(parts)
  foreach(part IN LISTS ARGN)
    file(STRINGS ${FOVEA_${name}_INCLUDE_DIR}/${header} line REGEX "^#define +${part}[ \t]" LIMIT_COUNT 1)
    if(line MATCHES "${part}[ \t(]+([0-9]+)")
      list(APPEND parts ${CMAKE_MATCH_1})
    endif()
  endforeach()
  list(JOIN parts . found)
  fovea_require(${name} "${found}" ${minimum})
endfunction()
