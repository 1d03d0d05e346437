stint_example(simulation stint::stint m)
