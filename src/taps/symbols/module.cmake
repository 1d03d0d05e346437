# Not a tap: the command loads it when there are addresses to name, so that its own start pays for neither library.
pkg_check_modules(LIBDW REQUIRED IMPORTED_TARGET libdw)
stint_module_library(symbols)
target_include_directories(stint_tap_symbols PRIVATE ${PROJECT_BINARY_DIR}/headers/launch)
target_link_libraries(stint_tap_symbols PRIVATE stint_base PkgConfig::LIBDW -l:libstdc++.so.6)
