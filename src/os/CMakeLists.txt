stint_module(os Threads::Threads ${CMAKE_DL_LIBS})
# Where the counter is not trusted, each zone calls clock.c twice.
set_source_files_properties(clock.c PROPERTIES COMPILE_OPTIONS -fno-plt)

# Only benchmark programs, taps and the command need these, so the two-file copy of the library leaves them out.
file(GLOB extra CONFIGURE_DEPENDS control/*.c loader/*.c)
target_sources(stint_os PRIVATE ${extra})
