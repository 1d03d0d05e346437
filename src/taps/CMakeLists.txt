stint_module(taps stint_snapshot)

# stint_tap(NAME LIBRARY...) gives such a file its own hidden copy of the recorder. It exports what is TAP_EXPORT.
function(stint_tap name)
  stint_loaded_module(${name} ${name})
  target_include_directories(stint_so_${name} PRIVATE ${CMAKE_CURRENT_SOURCE_DIR})
  target_sources(stint_so_${name} PRIVATE common/tap.c)
  target_compile_options(stint_so_${name} PRIVATE -fno-semantic-interposition -fno-plt)
  target_link_libraries(stint_so_${name} PRIVATE -Wl,--whole-archive stint_runtime stint_record -Wl,--no-whole-archive ${ARGN})
  target_link_options(stint_so_${name} PRIVATE LINKER:-z,nodelete)
endfunction()

# Each folder's module.cmake calls it, unless what it needs is missing.
file(GLOB recipes CONFIGURE_DEPENDS */module.cmake)
foreach(recipe IN LISTS recipes)
  include(${recipe})
endforeach()
