stint_module(profile stint_base)
