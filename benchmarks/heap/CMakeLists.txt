add_executable(bench_heap_pairs pairs.c)
set_target_properties(bench_heap_pairs PROPERTIES OUTPUT_NAME pairs RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
target_compile_options(bench_heap_pairs PRIVATE -fno-builtin -fno-optimize-sibling-calls)
target_link_libraries(bench_heap_pairs PRIVATE Threads::Threads)
