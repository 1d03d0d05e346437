/* A benchmark program whose calls take the nanoseconds in the file `cost`, on a clock that only they move. */
#include <stint/bench.h>

#include <stdio.h>
#include <stdlib.h>

static uint64_t now_ns;

static uint64_t read_clock(void) {
    return now_ns += 25;
}

__attribute__((constructor)) static void use_own_clock(void) {
    stint_bench_set_clock(read_clock);
}

STINT_BENCH(spin, b) {
    char line[32];
    FILE *file = fopen("cost", "r");
    if (!file || !fgets(line, sizeof line, file))
        abort();
    fclose(file);
    uint64_t cost_ns = strtoull(line, NULL, 10);
    STINT_LOOP(b) {
        now_ns += cost_ns;
    }
}

STINT_BENCH_MAIN()
