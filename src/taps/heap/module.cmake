stint_tap(heap stint_unwind NEEDS libdw libiberty)
if(TARGET stint_so_heap)
  # Each stack begins in one of its functions, and exceptions pass through them.
  target_compile_options(stint_so_heap PRIVATE -fasynchronous-unwind-tables -fno-builtin-malloc)
  target_link_options(stint_so_heap PRIVATE LINKER:-z,separate-code)
endif()
