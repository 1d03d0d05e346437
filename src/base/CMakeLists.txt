stint_module(base stint_os m)
