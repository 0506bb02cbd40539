# What scripts/long/fetch adds to the example's project, once that has taken fovea in.
function(check_outer_project)
  # The client example as a shared library: the client has the same name and headers here, and all code is relocatable.
  add_library(plugin SHARED EXCLUDE_FROM_ALL ../find_package/ask_server.cc)
  target_link_libraries(plugin PRIVATE fovea::client fovea::core -Wl,--no-undefined)

  foreach(name fovea fovea-server fovea_server tests benchmarks)
    if(TARGET ${name})
      message(SEND_ERROR "The target ${name} leaks into the outer project")
    endif()
  endforeach()
  foreach(name FOVEA_DEVELOPER FOVEA_SANITIZERS CMAKE_CXX_STANDARD CMAKE_POSITION_INDEPENDENT_CODE CPACK_PACKAGE_CONTACT)
    if(DEFINED ${name})
      message(SEND_ERROR "The setting ${name} leaks into the outer project")
    endif()
  endforeach()
endfunction()
cmake_language(DEFER CALL check_outer_project)
