stint_tests(stint_render)
target_link_options(views.memory PRIVATE LINKER:--wrap=malloc,--wrap=calloc,--wrap=realloc)
