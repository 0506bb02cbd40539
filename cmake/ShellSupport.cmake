# Man pages and shell completion for the programs: in share/ of the build tree, laid out as they are installed.
include(GNUInstallDirs)
set(share ${PROJECT_BINARY_DIR}/share)

foreach(program fovea fovea-server)
  configure_file(src/program/completion/fovea.bash ${share}/bash-completion/completions/${program} COPYONLY)
  configure_file(src/program/completion/fovea.fish ${share}/fish/vendor_completions.d/${program}.fish COPYONLY)
endforeach()
configure_file(src/program/completion/fovea.zsh ${share}/zsh/site-functions/_fovea COPYONLY)
install(DIRECTORY ${share}/bash-completion ${share}/fish TYPE DATA COMPONENT programs)
# Debian's zsh looks in site-functions only under /usr/local, and the prefix is known only when installing.
install(CODE "
  set(zsh_folder site-functions)
  if(CMAKE_INSTALL_PREFIX MATCHES \"/usr$\")
    set(zsh_folder vendor-completions)
  endif()
  file(INSTALL \"${share}/zsh/site-functions/_fovea\"
    DESTINATION \"\${CMAKE_INSTALL_PREFIX}/${CMAKE_INSTALL_DATADIR}/zsh/\${zsh_folder}\")"
  COMPONENT programs)

find_program(HELP2MAN help2man)
if(NOT HELP2MAN OR (CMAKE_CROSSCOMPILING AND NOT CMAKE_CROSSCOMPILING_EMULATOR))
  message(STATUS "No man pages: they need help2man, and a build that can run its programs")
  return()
endif()
add_custom_command(OUTPUT man_pages.stamp
  COMMAND ${CMAKE_COMMAND} -DHELP2MAN=${HELP2MAN} -DVERSION=${PROJECT_VERSION} -DOUT=${share}/man/man1
    -DBIN=$<TARGET_FILE_DIR:fovea> "-DEMULATOR=${CMAKE_CROSSCOMPILING_EMULATOR}"
    -P ${CMAKE_CURRENT_LIST_DIR}/GenerateManPages.cmake
  COMMAND ${CMAKE_COMMAND} -E touch man_pages.stamp
  DEPENDS fovea fovea-server ${CMAKE_CURRENT_LIST_DIR}/GenerateManPages.cmake
  COMMENT "Generating the man pages" VERBATIM)
add_custom_target(man_pages ALL DEPENDS man_pages.stamp)
install(DIRECTORY ${share}/man/ TYPE MAN COMPONENT programs OPTIONAL)
