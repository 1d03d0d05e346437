#include "work.h"

#include <stdlib.h>
#include <stint/bench.h>

STINT_BENCH(tiny, b) {
    uint64_t state = 3;
    STINT_LOOP(b) {
        state = work_step(work_step(state));
    }
    STINT_KEEP(state);
}

STINT_BENCH(compute, b) {
    uint64_t state = 3;
    size_t steps = work_steps();
    STINT_LOOP(b) {
        state = work_compute(state, steps);
    }
    STINT_KEEP(state);
}

STINT_BENCH_ARGS(suite, b, "steps=100..5000+100") {
    uint64_t state = 3;
    size_t steps = (size_t)stint_bench_integer(b, "steps");
    STINT_LOOP(b) {
        state = work_compute(state, steps);
    }
    STINT_KEEP(state);
}

STINT_BENCH(chase, b) {
    struct work_link *links = work_make_cycle();
    const struct work_link *link = links;
    size_t steps = work_steps();
    STINT_LOOP(b) {
        link = work_chase(link, steps);
    }
    STINT_KEEP(link);
    free(links);
}

/* One step for each byte, after a fixed 500. */
STINT_BENCH_SLOPE(slope, b, 16, 4096) {
    uint64_t state = 3;
    size_t steps = 500 + stint_bench_size(b);
    STINT_LOOP(b) {
        state = work_compute(state, steps);
    }
    STINT_KEEP(state);
}

STINT_BENCH_MAIN()
