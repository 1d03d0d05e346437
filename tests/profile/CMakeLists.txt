stint_tests(stint_json)
target_link_options(profile.file PRIVATE LINKER:--wrap=malloc,--wrap=calloc,--wrap=realloc)
