stint_test_program(exact.c stint::bench)
stint_test_program(faulty.c stint::bench)
stint_test_program(real.c stint::bench)
stint_tests(stint_bench)
