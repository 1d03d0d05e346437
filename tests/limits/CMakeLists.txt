stint_tests()
stint_test_program(labels.c stint::stint)
