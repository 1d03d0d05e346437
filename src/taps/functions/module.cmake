stint_tap(functions)
target_include_directories(stint_tap_functions PRIVATE ${PROJECT_BINARY_DIR}/headers/launch)
