# cmake -DOUTPUT=FOLDER -P two_files.cmake joins the library into stint.c and stint.h.
#
# What the modules' headers declare becomes static, so every name that stint.c defines starts with stint_.
# This relies on clang-format's layout, where only a declaration at file level starts in the first column.
cmake_minimum_required(VERSION 3.21)
cmake_path(GET CMAKE_CURRENT_LIST_DIR PARENT_PATH root)
set(type_and_name "[a-z][a-z0-9_ *]*[ *]")

function(append_source file)
  get_property(seen GLOBAL PROPERTY seen)
  if(file IN_LIST seen)
    return()
  endif()
  set_property(GLOBAL APPEND PROPERTY seen ${file})
  file(READ ${root}/src/${file} code)

  string(REGEX MATCHALL "#include \"[^\"]+\"" includes "${code}")
  foreach(include IN LISTS includes)
    string(REGEX REPLACE "^.*\"(.+)\"$" "\\1" header ${include})
    if(NOT header STREQUAL "stint/stint.h")
      append_source(${header})
    endif()
  endforeach()
  string(REGEX REPLACE "#include (\"[^\"]+\"|<stint/stint.h>)\n" "" code "${code}")

  if(file MATCHES "\\.h$")
    # A function's definition takes its linkage from this declaration.
    string(REGEX REPLACE "\n(${type_and_name}[a-z0-9_]+\\()" "\nstatic \\1" code "${code}")
    string(REGEX REPLACE "\nstatic (static|typedef|extern) " "\n\\1 " code "${code}")
    # ISO C has no way to declare a static array before its size is known.
    string(REGEX REPLACE "\nextern " "\n__extension__ static " code "${code}")
  else()
    # A variable's definition does not.
    string(REGEX REPLACE "\n(${type_and_name}[a-z0-9_]+(\\[[^]\n]*\\])?( =|;))" "\nstatic \\1" code "${code}")
    string(REGEX REPLACE "\nstatic (static|typedef|extern) " "\n\\1 " code "${code}")
  endif()
  file(APPEND ${OUTPUT}/stint.c "\n/* ---- ${file} ---- */\n\n${code}")
endfunction()

file(STRINGS ${root}/CMakeLists.txt project REGEX "^project\\(")
string(REGEX MATCH "[0-9]+\\.[0-9]+\\.[0-9]+" version "${project}")
file(READ ${root}/LICENSE licence)
file(READ ${root}/include/stint/stint.h interface)
set(banner "/*\nstint ${version}, joined into stint.c and stint.h by cmake/two_files.cmake.\n\n${licence}*/\n")
file(WRITE ${OUTPUT}/stint.h "${banner}${interface}")
file(WRITE ${OUTPUT}/stint.c "${banner}" [[
#ifndef _GNU_SOURCE
#define _GNU_SOURCE
#endif
#include "stint.h"

#ifndef STINT_DISABLE
#if __FINITE_MATH_ONLY__ || defined(__ASSOCIATIVE_MATH__)
#error "stint's statistics need exact arithmetic: compile stint.c with -fno-fast-math"
#endif
#pragma GCC diagnostic ignored "-Wpedantic"
#pragma GCC diagnostic ignored "-Wunused-function"
#pragma GCC diagnostic ignored "-Wunused-const-variable"
]] "#define STINT_VERSION \"${version}\"\n")
foreach(module os base profile query render arena record snapshot runtime)
  file(GLOB sources RELATIVE ${root}/src ${root}/src/${module}/*.c)
  list(REMOVE_ITEM sources os/scratch.c profile/version1.c)
  foreach(source IN LISTS sources)
    append_source(${source})
  endforeach()
endforeach()
file(APPEND ${OUTPUT}/stint.c "\n#endif\n")
