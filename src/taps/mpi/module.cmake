stint_tap(mpi)
# The entry points get their version from the assembler, and link-time optimisation would not see what they call.
target_compile_options(stint_so_mpi PRIVATE -fno-lto)
target_link_options(stint_so_mpi PRIVATE LINKER:--version-script=${CMAKE_CURRENT_LIST_DIR}/versions.map)
set_property(TARGET stint_so_mpi APPEND PROPERTY LINK_DEPENDS ${CMAKE_CURRENT_LIST_DIR}/versions.map)
