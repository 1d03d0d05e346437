stint_module(os Threads::Threads)
# Where the counter is not trusted, each zone calls clock.c twice.
set_source_files_properties(clock.c PROPERTIES COMPILE_OPTIONS -fno-plt)
