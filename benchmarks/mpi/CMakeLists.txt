# bench.py compiles calls.c, with each MPI library's own compiler.
add_library(bench_mpi_clocks STATIC clocks.c)
target_include_directories(bench_mpi_clocks PRIVATE ${PROJECT_SOURCE_DIR}/src)
set_target_properties(bench_mpi_clocks PROPERTIES OUTPUT_NAME clocks ARCHIVE_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
