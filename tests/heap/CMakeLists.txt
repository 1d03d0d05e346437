enable_language(CXX)
stint_tests(stint_unwind)

stint_test_program(planted.c Threads::Threads ${CMAKE_DL_LIBS})
stint_test_program(zoned.c stint::stint)
stint_test_program(objects.cpp Threads::Threads)
stint_test_program(benchmarks.c stint::bench)
set_target_properties(heap_objects PROPERTIES CXX_STANDARD 17)
foreach(name planted zoned objects benchmarks)
  target_compile_options(heap_${name} PRIVATE -g -fno-builtin -fno-optimize-sibling-calls)
endforeach()

# The same code under two names, so that one can take the other's addresses.
foreach(name first second)
  add_library(heap_${name} MODULE plugin.cpp)
  set_target_properties(heap_${name} PROPERTIES PREFIX "" OUTPUT_NAME ${name} LIBRARY_OUTPUT_DIRECTORY
                                                ${CMAKE_CURRENT_BINARY_DIR})
  target_compile_definitions(heap_${name} PRIVATE NAME=in_${name})
  target_compile_options(heap_${name} PRIVATE -g -fno-builtin -fno-optimize-sibling-calls)
endforeach()
