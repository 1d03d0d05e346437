/* How long a process, its threads and its descendants were ready to run but had no CPU. */
#ifndef STINT_OS_CONTROL_CPU_WAIT_H
#define STINT_OS_CONTROL_CPU_WAIT_H

#include "os/thread_times.h"

#include <stdbool.h>
#include <stddef.h>
#include <sys/types.h>

enum { CPU_WAIT_THREAD_LIMIT = 128 };

/*
 * Linux forgets a thread's waiting when the thread ends, and does not add it to the parent's. So the threads are
 * sampled while they live. To begin, set `process` and leave the rest at zero.
 */
struct cpu_wait {
    pid_t process;
    pid_t last_id;            /* the newest thread of the machine at the last sample */
    struct thread_times seen; /* of all threads, as far as the samples go */
    size_t count, most;       /* of threads besides the first: now, and at any one sample */
    struct sampled_thread {
        pid_t id;
        struct thread_times times;
    } first, others[CPU_WAIT_THREAD_LIMIT];
};

/* Takes a few microseconds for each thread. */
void cpu_wait_sample(struct cpu_wait *wait);

/*
 * Call once the process has ended, and before it is reaped. Estimates the waiting of all threads, given their CPU time
 * and the elapsed time. It is exact for one thread, and 0 where the kernel does not count. Threads that fill all CPUs
 * wait only for each other, which is left out.
 */
double cpu_wait_finish(struct cpu_wait *wait, double busy_ns, double elapsed_ns);

#endif
