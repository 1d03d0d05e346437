stint_module(symbols stint_snapshot)
target_compile_definitions(stint_symbols PRIVATE STINT_TAP_FOLDER="${tap_folder}")

# The command loads the reader when there are addresses to name, so that its own start pays for neither library.
pkg_check_modules(LIBDW REQUIRED IMPORTED_TARGET libdw)
find_library(STINT_LIBIBERTY iberty REQUIRED)
stint_loaded_module(symbols reader)
target_include_directories(stint_so_symbols PRIVATE ${PROJECT_BINARY_DIR}/headers/symbols)
target_link_libraries(stint_so_symbols PRIVATE stint_base PkgConfig::LIBDW -l:libstdc++.so.6 ${STINT_LIBIBERTY})
