/*
 * The threads of libgomp, which tells nobody when one starts or ends. A worker waits for the end of its region inside
 * libgomp, and is next seen in another region, at its own end, or never.
 */
#ifndef STINT_OPENMP_GNU_THREADS_H
#define STINT_OPENMP_GNU_THREADS_H

#include "taps/openmp/entry_points.h"

void gnu_meet_thread(void);

/* The calling thread's record. NULL if nothing can be recorded, or if the runtime reports the call itself. */
static inline struct probe_thread *gnu_thread(struct callee callee) {
    if (callee.has_tool_interface)
        return NULL;
    if (UNLIKELY(!omp_self.is_met))
        gnu_meet_thread();
    return probe_thread();
}

/* The calling thread is about to start the team of this level. */
void gnu_lead_team(struct level *level);
/* A worker is about to join a team, so its last region is over. */
void gnu_worker_wake(const struct gnu_team *team, unsigned thread_number);
/* It has done its part, and the primary thread will tell it when the region ended. */
void gnu_worker_rest(void);
/* A region has ended, and its workers have been told. */
void gnu_workers_settle(void);

#endif
