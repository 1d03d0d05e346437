/* One call in fifty takes HICCUPS ns instead of 100,000, on a clock that only the calls move. */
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
    static uint64_t calls = 37;
    const char *setting = getenv("HICCUPS");
    uint64_t slow_ns = setting ? strtoull(setting, NULL, 10) : 100000;
    STINT_LOOP(b) {
        now_ns += ++calls % 50 ? 100000 : slow_ns;
    }
}

STINT_BENCH_MAIN()
