stint_example(demo stint::stint library::zlib Threads::Threads)
