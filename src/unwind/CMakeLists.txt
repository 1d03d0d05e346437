stint_module(unwind stint_base)
# It runs in a signal handler, where a symbol must not be bound for the first time.
target_compile_options(stint_unwind PRIVATE -fno-plt)
