#include "bench/core.h"

#include "os/counter.h"

#include <math.h>
#include <sys/syscall.h>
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

/* The first published form of perf_event_attr, which every kernel takes. musl comes without the kernel's headers. */
struct core_event {
    uint32_t type, size;
    uint64_t config, sample_period, sample_type, read_format;
    uint64_t disabled : 1, inherit : 1, pinned : 1, exclusive : 1, exclude_user : 1, exclude_kernel : 1, exclude_hv : 1;
    uint64_t rest[2];
};

/* Type 0 and config 0 are the hardware's cycles. An unprivileged process may count only its own code. */
static int core_counter_open(void) {
    enum { CLOSE_ON_EXEC = 1 << 3 };
    struct core_event event = {.size = sizeof event, .pinned = 1, .exclude_kernel = 1, .exclude_hv = 1};
    return (int)syscall(SYS_perf_event_open, &event, 0, -1, -1, (unsigned long)CLOSE_ON_EXEC);
}

static uint64_t core_counter_read(int counter) {
    uint64_t cycles;
    return counter >= 0 && read(counter, &cycles, sizeof cycles) == sizeof cycles ? cycles : 0;
}

double core_cycle_ns(bool *counted) {
    int counter = core_counter_open();
    double shortest = INFINITY;
    uint64_t cycles = 0;
    for (int try = 0; try < CORE_CHAIN_TRIES; try++) {
        uint64_t before = core_counter_read(counter);
        double ns = core_chain_ns();
        uint64_t after = core_counter_read(counter);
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

void core_pin(struct core_pin *pin, int cpu) {
    if (pin->held && pin->cpu == cpu)
        return;
    if (pin->held)
        sched_setaffinity(0, sizeof pin->before, &pin->before);
    pin->held = false;
    if (cpu < 0 || sched_getaffinity(0, sizeof pin->before, &pin->before) < 0 || !CPU_ISSET((size_t)cpu, &pin->before))
        return;
    cpu_set_t only = {0};
    CPU_SET((size_t)cpu, &only);
    pin->held = sched_setaffinity(0, sizeof only, &only) == 0;
    pin->cpu = cpu;
}
