stint_module(record Threads::Threads)
