stint_example(blocks stint::stint Threads::Threads)
