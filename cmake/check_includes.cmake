# cmake -DSOURCE=FOLDER -DRULES=FILE -P check_includes.cmake refuses the includes that cross a boundary in src.
#
# The include path alone cannot: a relative path gets around it, and record/probe.h needs headers that a tap may not use.
# RULES sets `layers` to the folders of src, and `below_NAME` to those that a folder depends on.
cmake_minimum_required(VERSION 3.21)
include(${RULES})
list(JOIN layers "|" any_layer)

file(GLOB_RECURSE files RELATIVE ${SOURCE} ${SOURCE}/*.[ch])
foreach(file IN LISTS files)
  string(REGEX MATCH "^[^/]+" layer ${file})
  if(file MATCHES "^taps/([^/]+)/tap\\.c$")
    set(allowed "^(base/|os/|taps/tap\\.h$|taps/${CMAKE_MATCH_1}/)")
    set(rule "a tap's half in the command sees only taps/tap.h, base, os and its own folder")
  elseif(file MATCHES "^taps/([^/]+)/")
    set(allowed "^(base/|os/|unwind/|record/probe\\.h$|symbols/loader\\.h$|taps/${CMAKE_MATCH_1}/)")
    set(rule "a tap's module sees only record/probe.h, symbols/loader.h, base, os, unwind and its own folder")
  elseif(DEFINED below_${layer})
    string(JOIN "|" allowed ${layer} ${below_${layer}})
    set(allowed "^(${allowed})/")
    set(rule "${layer} does not depend on that folder")
  else() # the command itself, which is above all modules
    set(allowed ".")
  endif()

  file(STRINGS ${SOURCE}/${file} lines REGEX "^[ \t]*#[ \t]*include")
  foreach(line IN LISTS lines)
    string(REGEX REPLACE "^[^\"<]*[\"<]([^\">]*).*" "\\1" header "${line}")
    if(header MATCHES "^/|(^|/)\\.\\.?/")
      message(SEND_ERROR "src/${file} may not include ${header}: name a header by its path from src")
    elseif(header MATCHES "^(${any_layer})/" AND NOT header MATCHES "${allowed}")
      message(SEND_ERROR "src/${file} may not include ${header}: ${rule}")
    endif()
  endforeach()
endforeach()
