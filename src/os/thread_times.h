/* How long threads have run, and how long they have stood ready without a CPU. */
#ifndef STINT_OS_THREAD_TIMES_H
#define STINT_OS_THREAD_TIMES_H

#include <stdbool.h>
#include <stdint.h>
#include <sys/types.h>

/* Since a thread began. */
struct thread_times {
    double running_ns, waiting_ns;
    uint64_t turns; /* how often it got a CPU */
};

/* Of any thread, by its ID. A process's ID means its first thread, which can be read until it is reaped. */
bool thread_times_read(pid_t thread, struct thread_times *times);

void self_visit_threads(void (*visit)(void *context, pid_t thread), void *context);
/* The sums over the calling process's threads that are alive. Linux forgets the others. */
struct thread_times thread_times_of_self(void);

#endif
