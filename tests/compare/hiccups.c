/* One call in fifty takes HICCUPS ns instead of 100,000, on a clock that only the calls move. With SLOW_PROCESSES,
 * every fifth process that adds a byte to that file takes FACTOR times as long for each call. */
#include <stint/bench.h>

#include <stdio.h>
#include <stdlib.h>

static uint64_t now_ns, factor = 1;

static uint64_t read_clock(void) {
    return now_ns += 25;
}

__attribute__((constructor)) static void use_own_clock(void) {
    stint_bench_set_clock(read_clock);
    const char *path = getenv("SLOW_PROCESSES"), *setting = getenv("FACTOR");
    FILE *file = path && setting ? fopen(path, "a") : NULL;
    if (!file)
        return;
    if (fputc('x', file) != EOF && ftell(file) % 5 == 0)
        factor = strtoull(setting, NULL, 10);
    fclose(file);
}

STINT_BENCH(call, b) {
    static uint64_t calls = 37;
    const char *setting = getenv("HICCUPS");
    uint64_t slow_ns = setting ? strtoull(setting, NULL, 10) : 100000;
    STINT_LOOP(b) {
        now_ns += factor * (++calls % 50 ? 100000 : slow_ns);
    }
}

STINT_BENCH_MAIN()
