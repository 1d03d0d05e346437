stint_module(process stint_profile)
