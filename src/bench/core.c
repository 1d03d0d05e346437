#include "bench/core.h"

#include "os/clock.h"
#include "os/control/cycle_counter.h"

#include <math.h>
#include <unistd.h>

enum { CORE_CHAIN_ROUNDS = 400, CORE_CHAIN_CYCLES = CORE_CHAIN_ROUNDS * 100, CORE_CHAIN_TRIES = 5 };

/* Each addition waits one cycle for the last. It adds a register, because some cores fold constants at no cost. */
static double core_chain_ns(void) {
    uint64_t start = clock_read_ns(CLOCK_MONOTONIC), sum = start, term = start;
    for (int round = 0; round < CORE_CHAIN_ROUNDS; round++) {
#if defined(__x86_64__)
        __asm__ volatile(".rept 100\n add %1, %0\n .endr" : "+&r"(sum) : "r"(term) : "cc");
#elif defined(__aarch64__)
        __asm__ volatile(".rept 100\n add %0, %0, %1\n .endr" : "+&r"(sum) : "r"(term));
#else
#error "stint's benchmarks run on x86-64 and AArch64"
#endif
    }
    return (double)(clock_read_ns(CLOCK_MONOTONIC) - start);
}

double core_cycle_ns(bool *counted) {
    int counter = cycle_counter_open();
    double shortest = INFINITY;
    uint64_t cycles = 0;
    for (int try = 0; try < CORE_CHAIN_TRIES; try++) {
        uint64_t before = cycle_counter_read(counter);
        double ns = core_chain_ns();
        uint64_t after = cycle_counter_read(counter);
        if (ns < shortest) {
            shortest = ns;
            cycles = after > before ? after - before : 0;
        }
    }
    if (counter >= 0)
        close(counter);
    *counted = cycles > 0;
    return shortest / (cycles ? (double)cycles : CORE_CHAIN_CYCLES);
}

void core_warm(double ns) {
    const double steady_ns = 20e6, limit_ns = ns < 0 ? 1e9 : ns, gain = 0.01;
    uint64_t start = clock_read_ns(CLOCK_MONOTONIC);
    double fastest = INFINITY, spent = 0, last_gain = 0;
    while (spent < limit_ns && (ns >= 0 || spent - last_gain < steady_ns)) {
        double chain = core_chain_ns();
        spent = (double)(clock_read_ns(CLOCK_MONOTONIC) - start);
        if (chain < fastest * (1 - gain)) {
            fastest = chain;
            last_gain = spent;
        }
    }
}
