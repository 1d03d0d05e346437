stint_tap(sample stint_unwind NEEDS libdw libiberty)
