# stint_module_library(NAME) makes the target stint_tap_NAME, the file stint/NAME.so, from the C files of the folder NAME.
function(stint_module_library name)
  file(GLOB sources CONFIGURE_DEPENDS ${name}/*.c)
  add_library(stint_tap_${name} MODULE ${sources})
  set_target_properties(stint_tap_${name} PROPERTIES PREFIX "" OUTPUT_NAME ${name} LIBRARY_OUTPUT_DIRECTORY
                                                     ${CMAKE_LIBRARY_OUTPUT_DIRECTORY}/stint)
  target_include_directories(stint_tap_${name} PRIVATE ${CMAKE_CURRENT_SOURCE_DIR})
  target_link_options(stint_tap_${name} PRIVATE LINKER:--gc-sections LINKER:--exclude-libs,ALL)
  add_dependencies(stint_launch stint_tap_${name})
endfunction()

# stint_tap(NAME LIBRARY...) gives such a file its own hidden copy of the recorder. It exports what is TAP_EXPORT.
function(stint_tap name)
  stint_module_library(${name})
  target_sources(stint_tap_${name} PRIVATE common/tap.c)
  target_compile_options(stint_tap_${name} PRIVATE -fno-semantic-interposition -fno-plt)
  target_link_libraries(stint_tap_${name} PRIVATE -Wl,--whole-archive stint_record -Wl,--no-whole-archive ${ARGN})
  target_link_options(stint_tap_${name} PRIVATE LINKER:-z,nodelete)
endfunction()

# Each folder's module.cmake calls one of the two, unless what it needs is missing.
file(GLOB recipes CONFIGURE_DEPENDS */module.cmake)
foreach(recipe IN LISTS recipes)
  include(${recipe})
endforeach()
