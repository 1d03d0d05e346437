stint_tests()
stint_test_program(labels.c stint::stint)
stint_test_program(sections.c stint_scan)
