stint_tests()
