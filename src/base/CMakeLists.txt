stint_module(base m)
