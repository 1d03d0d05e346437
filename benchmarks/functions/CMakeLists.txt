enable_language(CXX)
find_package(benchmark REQUIRED)
pkg_check_modules(GCRYPT REQUIRED IMPORTED_TARGET libgcrypt)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})

add_library(functions_work OBJECT work.c)

add_executable(functions_ours ours.c)
target_link_libraries(functions_ours PRIVATE functions_work stint::bench)

add_executable(functions_google google.cpp)
target_compile_features(functions_google PRIVATE cxx_std_17)
target_link_libraries(functions_google PRIVATE functions_work benchmark::benchmark)

add_executable(functions_plain plain.c)
target_link_libraries(functions_plain PRIVATE functions_work PkgConfig::GCRYPT)

add_executable(functions_gcrypt ${PROJECT_SOURCE_DIR}/examples/gcrypt/suite.c)
target_link_libraries(functions_gcrypt PRIVATE stint::bench PkgConfig::GCRYPT)
