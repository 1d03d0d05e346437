set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})

add_library(misses_work OBJECT work.c)

add_executable(misses_functions functions.c)
target_link_libraries(misses_functions PRIVATE misses_work stint::bench Threads::Threads)

add_executable(misses_program program.c)
target_link_libraries(misses_program PRIVATE misses_work stint::stint Threads::Threads)
