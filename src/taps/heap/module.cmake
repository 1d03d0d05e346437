# An older loader takes a lock to say where a module lies, and allocates in dlsym.
if(STINT_FINDS_OBJECTS)
  stint_tap(heap stint_unwind)
  # Each stack begins in one of its functions, and exceptions pass through them.
  target_compile_options(stint_so_heap PRIVATE -fasynchronous-unwind-tables -fno-builtin-malloc)
  target_link_options(stint_so_heap PRIVATE LINKER:-z,separate-code)
else()
  message(STATUS "glibc is older than 2.35, so `stint run --heap` is left out")
endif()
