stint_tests(stint_scan)
stint_test_program(vector_check.c stint_scan)

# The same with portable lanes as wide as AVX-512's, so that any CPU can check the loops at that width.
add_executable(scan_wide_check vector_check.c ${PROJECT_SOURCE_DIR}/src/scan/engine/vector.c)
set_target_properties(scan_wide_check PROPERTIES OUTPUT_NAME wide_check RUNTIME_OUTPUT_DIRECTORY
                                                                        ${CMAKE_CURRENT_BINARY_DIR})
target_compile_definitions(scan_wide_check PRIVATE PORTABLE_WIDTH=64)
target_compile_options(scan_wide_check PRIVATE -Wno-psabi -O1 -g0)
target_link_libraries(scan_wide_check PRIVATE stint_scan)
