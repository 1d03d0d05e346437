stint_module(json stint_profile)
