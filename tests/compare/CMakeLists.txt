stint_tests(stint_compare)
stint_test_program(calculate.c stint_compare)
stint_test_program(hiccups.c stint::bench)
