/* The CPUs that the calling thread may run on. */
#ifndef STINT_OS_CONTROL_AFFINITY_H
#define STINT_OS_CONTROL_AFFINITY_H

#include <sched.h>
#include <stdbool.h>

struct affinity {
    cpu_set_t cpus;
};

/* Each sets errno on failure. */
bool affinity_get(struct affinity *affinity);
bool affinity_set(const struct affinity *affinity);

/* The CPU that it runs on now, or -1. */
int affinity_current_cpu(void);

/*
 * Adds the thread's CPU to `taken`. If it is there already, the thread first moves to one that is not, and keeps its
 * affinity. False if none is left.
 */
bool affinity_take_own_cpu(struct affinity *taken);

/* All zeros is a thread that is not pinned. */
struct affinity_pin {
    bool held;
    int cpu;
    struct affinity before;
};

/* Keeps the thread on `cpu` if it may run there. A negative `cpu` restores the affinity that it had before. */
void affinity_pin(struct affinity_pin *pin, int cpu);
/* Ends the pin, also for the threads that have inherited it. */
void affinity_release_threads(struct affinity_pin *pin);

#endif
