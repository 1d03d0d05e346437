stint_module(query stint_profile)
