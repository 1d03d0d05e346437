set(CMAKE_C_STANDARD 11)
set(CMAKE_C_EXTENSIONS ON)
set(CMAKE_C_VISIBILITY_PRESET hidden)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)
set(CMAKE_ARCHIVE_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)
add_compile_definitions(_GNU_SOURCE)
# Wide sums rely on each operation rounding by itself.
add_compile_options($<$<COMPILE_LANGUAGE:C>:-ffp-contract=off>)
if(NOT PROJECT_IS_TOP_LEVEL)
  # Whatever flags the enclosing project has, a zone must be cheap and the statistics exact.
  add_compile_options(-O2 -fno-fast-math)
endif()
if(STINT_DEVELOP)
  set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
  add_compile_options("$<$<COMPILE_LANGUAGE:C,CXX>:-Wall;-Wextra;-Wconversion;$<$<BOOL:${STINT_WERROR}>:-Werror>>")
  # Functions and lines only: to describe the variables takes a seventh of the build's time. Debug has them.
  add_compile_options($<$<CONFIG:RelWithDebInfo>:-g1>)
endif()
find_package(Threads REQUIRED)

# stint_archive(NAME FOLDER DEPENDENCY...) makes the static library stint_NAME from the C files of FOLDER.
function(stint_archive name folder)
  file(GLOB sources CONFIGURE_DEPENDS ${folder}/*.c)
  add_library(stint_${name} STATIC ${sources})
  set_target_properties(stint_${name} PROPERTIES ARCHIVE_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/modules)
  target_compile_definitions(stint_${name} PRIVATE STINT_VERSION="${PROJECT_VERSION}")
  # The recorder and the tables assert their invariants, except in a build that is there to be timed.
  if(STINT_DEVELOP AND NOT STINT_BENCHMARKS AND name MATCHES "^(query|record|probe)$")
    target_compile_definitions(stint_${name} PRIVATE STINT_CHECKS)
  endif()
  # Sealing an archive needs machine code, also inside a project that builds with LTO.
  target_compile_options(stint_${name} PRIVATE -ffunction-sections -fdata-sections -fno-lto)
  target_link_libraries(stint_${name} PUBLIC ${ARGN})
endfunction()

# stint_module(NAME DEPENDENCY...) makes the target stint_NAME from the C files of the calling folder.
# Its headers are "NAME/file.h", and only for targets that depend on it, so a wrong-way include does not compile.
function(stint_module name)
  set(headers ${PROJECT_BINARY_DIR}/headers/${name})
  file(MAKE_DIRECTORY ${headers})
  file(CREATE_LINK ${CMAKE_CURRENT_SOURCE_DIR} ${headers}/${name} SYMBOLIC)
  stint_archive(${name} ${CMAKE_CURRENT_SOURCE_DIR} ${ARGN})
  target_include_directories(stint_${name} PUBLIC ${headers})
  set_property(GLOBAL APPEND PROPERTY stint_modules ${name})
endfunction()

# Adds the modules that `name` depends on, directly or not, to the list `below`.
function(stint_find_modules_below name)
  get_property(modules GLOBAL PROPERTY stint_modules)
  get_target_property(libraries stint_${name} LINK_LIBRARIES)
  foreach(module IN LISTS modules)
    if(stint_${module} IN_LIST libraries AND NOT module IN_LIST below)
      list(APPEND below ${module})
      stint_find_modules_below(${module})
    endif()
  endforeach()
  set(below ${below} PARENT_SCOPE)
endfunction()

# Once all modules are known, this has check_includes.cmake run before any of them is compiled.
function(stint_check_includes)
  set(check ${PROJECT_SOURCE_DIR}/cmake/check_includes.cmake)
  set(output ${PROJECT_BINARY_DIR}/headers)
  file(GLOB layers RELATIVE ${PROJECT_SOURCE_DIR}/src ${PROJECT_SOURCE_DIR}/src/*)
  file(GLOB_RECURSE files CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/src/*.[ch])
  add_custom_command(
    OUTPUT ${output}/checked
    COMMAND ${CMAKE_COMMAND} -DSOURCE=${PROJECT_SOURCE_DIR}/src -DRULES=${output}/rules.cmake -P ${check}
    COMMAND ${CMAKE_COMMAND} -E touch ${output}/checked
    DEPENDS ${files} ${check} ${output}/rules.cmake
    COMMENT "Checking includes"
    VERBATIM)
  add_custom_target(stint_includes DEPENDS ${output}/checked)
  set(rules "set(layers ${layers})\n")
  get_property(modules GLOBAL PROPERTY stint_modules)
  foreach(module IN LISTS modules)
    set(below "")
    stint_find_modules_below(${module})
    if(module IN_LIST below)
      message(FATAL_ERROR "src/${module} depends on itself, by way of another module")
    endif()
    string(APPEND rules "set(below_${module} \"${below}\")\n")
    add_dependencies(stint_${module} stint_includes)
  endforeach()
  file(GENERATE OUTPUT ${output}/rules.cmake CONTENT "${rules}")
endfunction()
if(PROJECT_IS_TOP_LEVEL)
  cmake_language(DEFER CALL stint_check_includes)
endif()

# The command finds the modules that it loads by this path from its own folder, which holds in the build folder too.
file(RELATIVE_PATH tap_folder ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_LIBDIR}/stint)

# stint_loaded_module(NAME FOLDER) makes the target stint_so_NAME, the file stint/NAME.so, from the C files of FOLDER
# other than tap.c.
function(stint_loaded_module name folder)
  file(GLOB sources CONFIGURE_DEPENDS ${folder}/*.c)
  list(FILTER sources EXCLUDE REGEX "/tap\\.c$")
  add_library(stint_so_${name} MODULE ${sources})
  set_target_properties(stint_so_${name} PROPERTIES PREFIX "" OUTPUT_NAME ${name})
  target_link_options(stint_so_${name} PRIVATE LINKER:--gc-sections LINKER:--exclude-libs,ALL)
  set_property(GLOBAL APPEND PROPERTY stint_loaded_modules stint_so_${name})
endfunction()

# stint_example(NAME LIBRARY...) builds the calling folder's NAME.c as examples/NAME/NAME in the build folder.
function(stint_example name)
  add_executable(example_${name} ${name}.c)
  set_target_properties(example_${name} PROPERTIES OUTPUT_NAME ${name} RUNTIME_OUTPUT_DIRECTORY
                                                   ${CMAKE_CURRENT_BINARY_DIR})
  target_link_libraries(example_${name} PRIVATE ${ARGN})
endfunction()

function(stint_add_subdirectories parent)
  file(GLOB lists CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/${parent}/*/CMakeLists.txt)
  foreach(list IN LISTS lists)
    get_filename_component(folder ${list} DIRECTORY)
    add_subdirectory(${folder})
  endforeach()
endfunction()

# stint_sealed_archive(TARGET OUTPUT_NAME ENTRY_MODULES MODULE...) makes a static library for users' programs. It is one
# object whose hidden symbols are local, so that names such as text_add cannot clash with the program's own.
function(stint_sealed_archive target output_name entry)
  set(object ${CMAKE_CURRENT_BINARY_DIR}/${output_name}.o)
  list(TRANSFORM ARGN REPLACE "(.+)" "$<TARGET_FILE:\\1>" OUTPUT_VARIABLE archives)
  list(TRANSFORM entry REPLACE "(.+)" "$<TARGET_FILE:\\1>" OUTPUT_VARIABLE entries)
  add_custom_command(
    OUTPUT ${object}
    COMMAND ${CMAKE_C_COMPILER} -r -nostdlib -o ${object} -Wl,--whole-archive ${entries}
            -Wl,--no-whole-archive -Wl,--start-group ${archives} -Wl,--end-group
    COMMAND ${CMAKE_OBJCOPY} --localize-hidden ${object}
    DEPENDS ${entry} ${ARGN}
    VERBATIM)
  add_library(${target} STATIC ${object})
  set_target_properties(${target} PROPERTIES OUTPUT_NAME ${output_name} LINKER_LANGUAGE C)
  target_include_directories(${target} INTERFACE $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>
                                                 $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
  target_link_libraries(${target} INTERFACE m Threads::Threads)
endfunction()
