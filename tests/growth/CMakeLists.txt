stint_tests(stint_query)
