enable_language(CXX)
add_executable(example_coroutines coroutines.cpp)
set_target_properties(example_coroutines PROPERTIES OUTPUT_NAME coroutines RUNTIME_OUTPUT_DIRECTORY
                                                    ${CMAKE_CURRENT_BINARY_DIR})
target_compile_features(example_coroutines PRIVATE cxx_std_20)
target_link_libraries(example_coroutines PRIVATE stint::stint Threads::Threads)
