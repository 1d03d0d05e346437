stint_tests()
stint_test_program(scenes.c stint::static Threads::Threads)
