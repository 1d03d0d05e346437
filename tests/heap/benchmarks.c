/* An iteration makes 200 allocations, and as many more as EXTRA says. */
#include "program.h"

#include <stint/bench.h>

static void allocate(long count) {
    while (count--)
        free(malloc(8));
}

STINT_BENCH(many, b) {
    const char *extra = getenv("EXTRA");
    long count = 200 + (extra ? strtol(extra, NULL, 10) : 0);
    allocate(1000);
    STINT_LOOP(b) {
        if (!kept)
            kept = malloc(1);
        STINT_UNTIMED(b) {
            allocate(3);
        }
        allocate(count);
    }
}

STINT_BENCH(none, b) {
    unsigned long value = 1;
    STINT_LOOP(b) {
        for (int i = 0; i < 20; i++) {
            value = value * 31 + 7;
            STINT_HIDE(value);
        }
    }
}

STINT_BENCH_THREADS(threaded, b, "2") {
    STINT_LOOP(b) {
        allocate(2);
    }
}

STINT_BENCH_MAIN()
