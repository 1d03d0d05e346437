stint_tap(openmp library::openmp NEEDS openmp)
if(TARGET stint_so_openmp)
  # The entry points get their versions from assembler directives, which link-time optimisation would part from them.
  target_compile_options(stint_so_openmp PRIVATE -fno-lto)
  target_link_options(stint_so_openmp PRIVATE LINKER:--version-script=${CMAKE_CURRENT_LIST_DIR}/versions.map)
  set_property(TARGET stint_so_openmp APPEND PROPERTY LINK_DEPENDS ${CMAKE_CURRENT_LIST_DIR}/versions.map)
endif()
