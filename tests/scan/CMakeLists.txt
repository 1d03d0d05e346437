stint_tests(stint_scan)
stint_test_program(vector_check.c stint_scan)
