stint_tests()

stint_test_program(calls.c stint::stint Threads::Threads)
