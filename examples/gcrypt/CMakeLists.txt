pkg_check_modules(GCRYPT REQUIRED IMPORTED_TARGET libgcrypt)
stint_example(suite stint::bench PkgConfig::GCRYPT)
