stint_module(snapshot stint_arena)
