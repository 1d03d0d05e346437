# The one way in which the command finds a library, and does without it. libraries.cmake has the list.
set(STINT_WITHOUT "" CACHE STRING "The libraries to leave out even if they are there, or `all`")
find_package(PkgConfig QUIET)

# Whether `symbol` of `header` compiles and links with the target. A failure is not kept, so that a library is found as
# soon as it has been installed.
function(stint_probe result target header symbol)
  if(NOT ${result})
    set(source ${PROJECT_BINARY_DIR}/CMakeFiles/${result}.c)
    list(TRANSFORM header REPLACE "^[^ ]+$" "#include <\\0>")
    list(JOIN header "\n" includes)
    file(WRITE ${source} "${includes}\nint main(void) { volatile long kept = (long)${symbol}; return !kept; }\n")
    try_compile(${result} ${PROJECT_BINARY_DIR} ${source} LINK_LIBRARIES ${target} ${ARGN})
  endif()
endfunction()

# Gives the target what pkg-config knows of the modules. Failing that, the compiler must find the `libraries` itself.
function(stint_describe_library target name modules libraries prefers_archives)
  if(PKG_CONFIG_FOUND AND modules)
    pkg_check_modules(${name} QUIET ${modules})
  endif()
  if(${name}_FOUND)
    set(libraries ${${name}_LINK_LIBRARIES})
    # A half-installed library may name folders that are not there, which CMake would take for an error.
    foreach(folder IN LISTS ${name}_INCLUDE_DIRS)
      if(EXISTS ${folder})
        target_include_directories(${target} INTERFACE ${folder})
      endif()
    endforeach()
  endif()
  foreach(library IN LISTS libraries)
    string(REGEX REPLACE "\\.so$" ".a" archive ${library})
    if(prefers_archives AND IS_ABSOLUTE ${archive} AND EXISTS ${archive})
      set(library ${archive})
    endif()
    target_link_libraries(${target} INTERFACE ${library})
  endforeach()
endfunction()

# stint_library(NAME
#   FOR text                   what a build without it loses
#   DEBIAN package...          the packages that bring it
#   CONDA package...
#   MODULES module...          its names for pkg-config
#   LIBRARIES library...       its names for the linker, where pkg-config or those modules are missing
#   PREFER_ARCHIVES            links static libraries where they lie beside the shared ones
#   OPTIONS option...          for the compiler
#   HEADER file... SYMBOL name a function or constant, or a sum of them, that it has only from the oldest usable version on
#   SINCE version)             that version, for messages
#
# This makes the target library::NAME, which is empty if the library is missing, and sets HAVE_NAME and LACKS_NAME.
# The latter is the text for a refusal. C has both as macros, from "libraries.h".
function(stint_library name)
  cmake_parse_arguments(PARSE_ARGV 1 "" "PREFER_ARCHIVES" "FOR;SYMBOL;SINCE" "DEBIAN;CONDA;MODULES;LIBRARIES;OPTIONS;HEADER")
  string(TOUPPER ${name} upper)
  add_library(candidate::${name} INTERFACE IMPORTED GLOBAL)
  add_library(library::${name} INTERFACE IMPORTED GLOBAL)
  set(found 0)
  if(NOT name IN_LIST STINT_WITHOUT AND NOT STINT_WITHOUT STREQUAL "all")
    stint_describe_library(candidate::${name} ${name} "${_MODULES}" "${_LIBRARIES}" ${_PREFER_ARCHIVES})
    target_compile_options(candidate::${name} INTERFACE ${_OPTIONS})
    stint_probe(STINT_FOUND_${upper} candidate::${name} "${_HEADER}" "${_SYMBOL}")
    if(STINT_FOUND_${upper})
      set(found 1)
      target_link_libraries(library::${name} INTERFACE candidate::${name})
    endif()
  endif()

  list(JOIN _DEBIAN " " debian)
  list(JOIN _CONDA " " conda)
  set(packages "${debian} on Debian, ${conda} on conda-forge")
  set(title ${name})
  if(_SINCE)
    string(APPEND title " ${_SINCE} or later")
  endif()
  set(refusal "this stint was built without ${title}; install that (${packages}), and build stint again")
  set(HAVE_${upper} ${found} PARENT_SCOPE)
  set(LACKS_${upper} "${refusal}" PARENT_SCOPE)
  set_property(GLOBAL APPEND_STRING PROPERTY stint_library_macros
               "#define HAVE_${upper} ${found}\n#define LACKS_${upper} \"${refusal}\"\n")
  if(NOT found)
    set_property(GLOBAL APPEND_STRING PROPERTY stint_left_out "\n  ${_FOR}\n      needs ${title}: ${packages}")
  endif()
endfunction()

# After the last stint_library(), this writes "libraries.h" and says what is left out.
function(stint_conclude_libraries)
  get_property(macros GLOBAL PROPERTY stint_library_macros)
  file(CONFIGURE OUTPUT ${PROJECT_BINARY_DIR}/headers/libraries/libraries.h CONTENT "${macros}" @ONLY)
  include_directories(${PROJECT_BINARY_DIR}/headers/libraries)

  get_property(left_out GLOBAL PROPERTY stint_left_out)
  if(NOT left_out)
    return()
  endif()
  if(NOT PKG_CONFIG_FOUND)
    string(APPEND left_out "\npkg-config is missing too, so only the compiler's own folders were searched.")
  endif()
  if(STINT_DEVELOP AND NOT CMAKE_CROSSCOMPILING)
    message(FATAL_ERROR "The tests need every library, and this build would leave out:${left_out}")
  endif()
  # As a warning it would be wrapped, and as a notice it would not pass --log-level=WARNING.
  execute_process(COMMAND ${CMAKE_COMMAND} -E echo "This build of stint leaves out:${left_out}
environment.yml brings all of these without root; see docs/install.md.")
endfunction()
