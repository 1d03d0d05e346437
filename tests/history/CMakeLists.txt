stint_tests(stint_history)
stint_test_program(planted.c stint::bench)
stint_test_program(zones.c stint::stint)
