pkg_check_modules(JANSSON REQUIRED IMPORTED_TARGET jansson)
stint_tests(stint_json PkgConfig::JANSSON)
