stint_tap(functions)
target_include_directories(stint_so_functions PRIVATE ${PROJECT_BINARY_DIR}/headers/symbols
                           ${PROJECT_BINARY_DIR}/headers/taps)
