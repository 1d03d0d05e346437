stint_module(stacks stint_symbols stint_unwind)
