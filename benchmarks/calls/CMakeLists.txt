add_library(bench_calls_empty SHARED empty.c)
set_target_properties(bench_calls_empty PROPERTIES OUTPUT_NAME empty LIBRARY_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
foreach(name plt no_plt)
  add_executable(bench_calls_${name} cost.c)
  set_target_properties(bench_calls_${name} PROPERTIES OUTPUT_NAME ${name} RUNTIME_OUTPUT_DIRECTORY
                                                       ${CMAKE_CURRENT_BINARY_DIR})
  target_link_libraries(bench_calls_${name} PRIVATE bench_calls_empty stint_os)
endforeach()
target_compile_options(bench_calls_no_plt PRIVATE -fno-plt)
