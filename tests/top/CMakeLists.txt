stint_test_program(served.c stint::static)
stint_tests()
