stint_module(record stint_arena ${CMAKE_DL_LIBS})
target_compile_options(stint_record PRIVATE -fno-semantic-interposition -fno-plt)
