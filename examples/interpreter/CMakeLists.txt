stint_example(interpreter stint::stint)
