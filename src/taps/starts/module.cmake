# It is no tap and has no recorder. It is preloaded after the taps that count, so that exec is taken over only once.
stint_loaded_module(starts starts)
stint_drop_run_path(starts)
target_include_directories(stint_so_starts PRIVATE ${PROJECT_BINARY_DIR}/headers/taps)
target_link_libraries(stint_so_starts PRIVATE stint_probe)
target_compile_options(stint_so_starts PRIVATE -fno-plt)
target_link_options(stint_so_starts PRIVATE LINKER:-z,nodelete LINKER:-z,now)
