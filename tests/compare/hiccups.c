/* With HICCUPS set, one call in twenty takes five times as long, on a clock that only the calls move. */
#include <stint/bench.h>

#include <stdlib.h>

static uint64_t now_ns;

static uint64_t read_clock(void) {
    return now_ns += 25;
}

__attribute__((constructor)) static void use_own_clock(void) {
    stint_bench_set_clock(read_clock);
}

STINT_BENCH(call, b) {
    static uint64_t calls = 12;
    uint64_t slow_ns = getenv("HICCUPS") ? 500000 : 100000;
    STINT_LOOP(b) {
        now_ns += ++calls % 20 ? 100000 : slow_ns;
    }
}

STINT_BENCH_MAIN()
