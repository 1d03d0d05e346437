stint_tests(stint_record)

stint_test_program(calls.c stint::static ${CMAKE_DL_LIBS})
target_compile_options(taps_calls PRIVATE -finstrument-functions)

stint_test_program(starter.c)

find_package(OpenCL REQUIRED)
stint_test_program(kernels.c stint::static OpenCL::OpenCL)
stint_test_program(late_loader.c ${CMAKE_DL_LIBS})
add_library(taps_driver MODULE driver.c)
set_target_properties(taps_driver PROPERTIES PREFIX "" OUTPUT_NAME driver LIBRARY_OUTPUT_DIRECTORY
                                             ${CMAKE_CURRENT_BINARY_DIR})
target_link_libraries(taps_driver PRIVATE Threads::Threads)
foreach(target taps_kernels taps_late_loader taps_driver)
  target_compile_definitions(${target} PRIVATE CL_TARGET_OPENCL_VERSION=300 CL_USE_DEPRECATED_OPENCL_1_2_APIS)
endforeach()
