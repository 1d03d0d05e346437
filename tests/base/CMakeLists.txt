stint_tests(stint_base)
