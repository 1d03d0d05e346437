stint_tests(stint_launch)
stint_test_program(phases.c stint::stint)
