stint_tap(functions stint_symbols stint_unwind NEEDS libdw libiberty)
# These run once for each function.
set_source_files_properties(functions/directory.c functions/filter.c functions/settings.c
                            PROPERTIES COMPILE_OPTIONS ${for_size})
