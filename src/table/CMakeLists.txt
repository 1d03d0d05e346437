stint_module(table stint_profile Threads::Threads m)
