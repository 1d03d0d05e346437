stint_tap(functions stint_symbols)
