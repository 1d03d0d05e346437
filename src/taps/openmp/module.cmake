# LLVM keeps omp-tools.h among clang's own headers, which must not come before another compiler's.
file(GLOB folders /usr/lib/llvm-*/lib/clang/*/include /usr/lib*/clang/*/include)
list(SORT folders COMPARE NATURAL ORDER DESCENDING)
find_path(STINT_OMP_TOOLS omp-tools.h HINTS ${folders})
if(STINT_OMP_TOOLS)
  stint_tap(openmp)
  target_compile_options(stint_so_openmp PRIVATE "SHELL:-idirafter ${STINT_OMP_TOOLS}")
  # The entry points get their versions from assembler directives, which link-time optimisation would part from them.
  target_compile_options(stint_so_openmp PRIVATE -fno-lto)
  target_link_options(stint_so_openmp PRIVATE LINKER:--version-script=${CMAKE_CURRENT_LIST_DIR}/versions.map)
  set_property(TARGET stint_so_openmp APPEND PROPERTY LINK_DEPENDS ${CMAKE_CURRENT_LIST_DIR}/versions.map)
else()
  message(STATUS "omp-tools.h is missing, so `stint run --openmp` is left out")
endif()
