/* What the kernel's scheduler has done to the calling process. */
#ifndef STINT_OS_CONTROL_SCHEDULER_H
#define STINT_OS_CONTROL_SCHEDULER_H

#include <stdbool.h>
#include <stdint.h>

struct scheduler_counts {
    int64_t waited_ns; /* ready to run, but without a CPU; 0 where the kernel does not say */
    long blocks;       /* how often a thread gave up its CPU by itself */
};

/* A descriptor for the calling thread, which the caller closes, or -1. */
int scheduler_open(void);
/* Quick. Only the thread that opened `descriptor` may call it. */
struct scheduler_counts scheduler_count_thread(int descriptor);
/* The waiting is summed over the threads that are alive. */
struct scheduler_counts scheduler_count_process(void);
/* Asks for short turns for the calling thread, which since Linux 6.12 lets it have a CPU as soon as it wakes. */
void scheduler_ask_for_short_turns(void);

#endif
