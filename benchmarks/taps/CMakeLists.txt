find_package(OpenCL REQUIRED)
foreach(name calls enqueue)
  add_executable(bench_taps_${name} ${name}.c)
  set_target_properties(bench_taps_${name} PROPERTIES OUTPUT_NAME ${name} RUNTIME_OUTPUT_DIRECTORY
                                                      ${CMAKE_CURRENT_BINARY_DIR})
endforeach()
target_compile_options(bench_taps_calls PRIVATE -finstrument-functions)
target_compile_definitions(bench_taps_enqueue PRIVATE CL_TARGET_OPENCL_VERSION=300)
target_link_libraries(bench_taps_enqueue PRIVATE OpenCL::OpenCL)
