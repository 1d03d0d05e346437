stint_module(os m Threads::Threads ${CMAKE_DL_LIBS})
# Where the counter is not trusted, each zone calls clock.c twice.
set_source_files_properties(clock.c PROPERTIES COMPILE_OPTIONS -fno-plt)

# Only benchmark programs and the command need these, so the two-file copy of the library leaves them out.
file(GLOB control CONFIGURE_DEPENDS control/*.c)
target_sources(stint_os PRIVATE ${control})

# Only the command and its taps need these, and they need glibc.
if(STINT_BUILD_COMMAND)
  file(GLOB loader CONFIGURE_DEPENDS loader/*.c sampling/*.c)
  target_sources(stint_os PRIVATE ${loader})
endif()
