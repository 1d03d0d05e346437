find_package(ZLIB REQUIRED)
stint_example(demo stint::stint ZLIB::ZLIB Threads::Threads)
