stint_module(record stint_arena ${CMAKE_DL_LIBS})
target_compile_options(stint_record PRIVATE -fno-semantic-interposition -fno-plt)
file(GLOB slowest CONFIGURE_DEPENDS slowest/*.c)
target_sources(stint_record PRIVATE ${slowest})
