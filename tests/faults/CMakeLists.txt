add_library(faults_shim MODULE shim.c)
set_target_properties(faults_shim PROPERTIES OUTPUT_NAME shim PREFIX "" C_VISIBILITY_PRESET default
                                             LIBRARY_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
stint_test_program(zoned.c stint::static)
stint_test_program(benchmarked.c stint::bench)
stint_test_program(killed.c stint::static)
stint_test_program(killed_slow.c stint::static)
stint_tests()
