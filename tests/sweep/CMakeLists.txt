stint_tests(stint_experiment)
stint_test_program(phases.c stint::stint)
stint_test_program(spinner.c stint::static)
