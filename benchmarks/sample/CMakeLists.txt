enable_language(CXX)
foreach(source containers.cpp lives.c no_perf_events.c planted.c stages.c timed.c unwinding.c work.c)
  get_filename_component(name ${source} NAME_WE)
  add_executable(bench_sample_${name} ${source})
  set_target_properties(bench_sample_${name} PROPERTIES OUTPUT_NAME ${name} RUNTIME_OUTPUT_DIRECTORY
                                                        ${CMAKE_CURRENT_BINARY_DIR})
  target_compile_options(bench_sample_${name} PRIVATE -O2 -g)
  target_link_libraries(bench_sample_${name} PRIVATE Threads::Threads)
endforeach()
target_compile_features(bench_sample_containers PRIVATE cxx_std_17)
target_link_libraries(bench_sample_unwinding PRIVATE stint_unwind)
# With debug information, the loop that is inlined into every stage would have all the self time.
target_compile_options(bench_sample_stages PRIVATE -g0)
