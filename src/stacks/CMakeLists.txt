stint_module(stacks stint_symbols stint_unwind)
target_compile_definitions(stint_stacks PRIVATE STINT_TAP_FOLDER="${tap_folder}")
