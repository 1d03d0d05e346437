stint_tap(calls stint_unwind library::libiberty NEEDS libiberty)
if(TARGET stint_so_calls)
  # Arguments and results stay in the vector registers while the fast paths run.
  set_source_files_properties(calls/timing.c PROPERTIES COMPILE_OPTIONS -mgeneral-regs-only)
  # The stubs and call_as do not suit a CPU's checks of branches and returns, so the module must not claim that they do.
  if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64")
    target_compile_options(stint_so_calls PRIVATE -fcf-protection=none)
  else()
    target_compile_options(stint_so_calls PRIVATE -mbranch-protection=none)
  endif()
endif()
