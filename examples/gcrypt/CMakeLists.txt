pkg_check_modules(GCRYPT REQUIRED IMPORTED_TARGET libgcrypt)
add_executable(example_gcrypt suite.c)
set_target_properties(example_gcrypt PROPERTIES OUTPUT_NAME suite RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
target_link_libraries(example_gcrypt PRIVATE stint::bench PkgConfig::GCRYPT)
