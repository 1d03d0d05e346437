/* A benchmark program whose work is in the file `cost` of the folder where it runs. */
#include <stint/bench.h>

#include <stdio.h>
#include <stdlib.h>

STINT_BENCH(spin, b) {
    char line[32];
    FILE *file = fopen("cost", "r");
    if (!file || !fgets(line, sizeof line, file))
        abort();
    fclose(file);
    long steps = strtol(line, NULL, 10);
    STINT_LOOP(b) {
        for (volatile long i = 0; i < steps; i++) {
        }
    }
}

STINT_BENCH_MAIN()
