# Run by ShellSupport.cmake: turns `--help-all` of the programs in BIN, and of each command, into man pages in OUT.
cmake_minimum_required(VERSION 3.25)

# `words` is a list, such as train;faces. The page refers to the page `related`, and to those of its own commands.
function(write_page program words related)
  string(JOIN - page ${program} ${words})
  set(run ${EMULATOR} ${BIN}/${program})
  execute_process(COMMAND ${run} ${words} --help-all OUTPUT_VARIABLE help RESULT_VARIABLE failed)
  if(failed)
    message(WARNING "No man page for ${page}, since the program does not run here: ${failed}")
    return()
  endif()

  set(see_also ".BR ${related} (1)")
  execute_process(COMMAND ${run} --complete ${words} "" OUTPUT_VARIABLE completions COMMAND_ERROR_IS_FATAL ANY)
  string(REGEX MATCHALL "[a-z-]+\t" commands "${completions}")
  list(TRANSFORM commands STRIP)
  foreach(command IN LISTS commands)
    string(APPEND see_also ",\n.BR ${page}-${command} (1)")
    set(inner ${words} ${command})
    write_page(${program} "${inner}" ${page})
  endforeach()

  # The description's first sentence is the summary. help2man needs the description and the examples marked.
  string(REGEX MATCH "\nUsage: [^\n]*\n\n([^.]*)" summary "${help}")
  string(REPLACE "\n" " " summary "${CMAKE_MATCH_1}")
  string(REGEX REPLACE "(\nUsage: [^\n]*\n)" "\\1\n*Description*\n" help "${help}")
  string(REGEX REPLACE "\n  # ([^\n]*)\n  " "\n\\1.\n  $ " help "${help}")
  file(WRITE ${OUT}/help.txt "${help}")
  if(words)
    set(shared "The flags that all commands share have theirs in\n.BR fovea (1).\n")
  endif()
  file(WRITE ${OUT}/more.txt "[NAME]\n${page} \\- ${summary}\n"
    # No hyphenation, which would break the names of flags and variables. Newer groffs reset it from HY and AD.
    "[<SYNOPSIS]\n.nh\n.nr HY 0\n.ad l\n.ds AD l\n"
    "[ENVIRONMENT]\nA flag that is not given is read from the variable in brackets beside it.\n${shared}"
    "[EXIT STATUS]\n0 on success, 1 on failure, and 2 for wrong usage.\n"
    "[SEE ALSO]\n${see_also}\n")
  execute_process(COMMAND_ERROR_IS_FATAL ANY WORKING_DIRECTORY ${OUT}
    COMMAND ${HELP2MAN} --no-info --include=more.txt --version-string=${VERSION} "--source=fovea ${VERSION}"
      --help-option=help.txt cat
    COMMAND gzip -9n OUTPUT_FILE ${OUT}/${page}.1.gz)
  file(REMOVE ${OUT}/help.txt ${OUT}/more.txt)
endfunction()

file(REMOVE_RECURSE ${OUT})
write_page(fovea "" fovea-server)
write_page(fovea-server "" fovea)
