stint_tests(stint_table)
