/* The processor core that a benchmark runs on: its speed, and staying on it. */
#ifndef STINT_BENCH_CORE_H
#define STINT_BENCH_CORE_H

#include <sched.h>
#include <stdbool.h>

/* The length of a core cycle now. `counted` says whether the kernel's counter gave it. */
double core_cycle_ns(bool *counted);

/* Keeps the core busy for `ns`, or if that is negative until it has stopped getting faster, for a second at most. */
void core_warm(double ns);

/* All zeros is a thread that is not pinned. */
struct core_pin {
    bool held;
    int cpu;
    cpu_set_t before;
};

/* Keeps the calling thread on `cpu` if it may run there; a negative one gives back the freedom that it had. */
void core_pin(struct core_pin *pin, int cpu);

#endif
