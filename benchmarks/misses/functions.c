/* Benchmarks that are about 12% slower on the new side, each in another way. */
#include "work.h"

#include <stint/bench.h>
#include <unistd.h>

static void repeat(stint_bench *b, void (*work)(long), long amount) {
    STINT_LOOP(b) {
        work(amount);
    }
}

/* Each iteration takes 1000 steps, and every so many do `work` too. */
static void now_and_then(stint_bench *b, long every, void (*work)(long), long amount) {
    long count = 0;
    STINT_LOOP(b) {
        work_compute(1000);
        if (++count % every == 0 && amount > 0)
            work(amount);
    }
}

static void sleep_us(long microseconds) {
    usleep((useconds_t)microseconds);
}

STINT_BENCH(steady, b) {
    repeat(b, work_compute, by_side(1000, 1120));
}

STINT_BENCH(new_flush, b) {
    now_and_then(b, 10000, work_compute, by_side(0, 1200000));
}

STINT_BENCH(dearer_flush, b) {
    now_and_then(b, 2000, work_compute, by_side(2000000, 2480000));
}

/* It comes in about half of the batches. */
STINT_BENCH(frequent_flush, b) {
    now_and_then(b, 150, work_compute, by_side(0, 18000));
}

STINT_BENCH(rarest_flush, b) {
    now_and_then(b, 13000, work_compute, by_side(0, 1560000));
}

STINT_BENCH(tail, b) {
    now_and_then(b, 200, work_compute, by_side(0, 24000));
}

STINT_BENCH(rare_sleep, b) {
    now_and_then(b, 5000, sleep_us, by_side(0, 800));
}

STINT_BENCH(cache_misses, b) {
    work_miss_cache(0);
    repeat(b, work_miss_cache, by_side(100, 112));
}

STINT_BENCH(system_calls, b) {
    repeat(b, work_call_kernel, by_side(25, 28));
}

STINT_BENCH(page_faults, b) {
    repeat(b, work_fault, by_side(25, 28));
}

STINT_BENCH_THREADS(one_thread, b, "2") {
    repeat(b, work_compute, stint_bench_thread(b) == 0 ? 1000 : by_side(1000, 1240));
}

STINT_BENCH_THREADS(lock_waits, b, "2") {
    repeat(b, work_locked, by_side(50000, 56000));
}

STINT_BENCH_SLOPE(slope, b, 100, 4000) {
    repeat(b, work_compute, (long)stint_bench_size(b) * by_side(100, 112) / 100);
}

STINT_BENCH_MAIN()
