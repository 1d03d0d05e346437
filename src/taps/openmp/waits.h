/* Barriers, waits for tasks, mutual exclusion and master blocks. */
#ifndef STINT_OPENMP_WAITS_H
#define STINT_OPENMP_WAITS_H

#include "taps/openmp/regions.h"

void barrier_begin(struct probe_thread *thread, uintptr_t place, uint64_t now);
/* The one at the end of the region. */
void barrier_begin_last(struct probe_thread *thread, uint64_t now);
/* `remark` is NULL or a literal. */
void taskwait_begin(struct probe_thread *thread, uintptr_t place, const char *remark, uint64_t now);

/* Ends the state now. */
static inline void wait_end(enum state state) {
    struct probe_thread *thread = probe_thread();
    if (thread)
        state_leave(thread, state, probe_now(thread));
}

/* The thread is about to ask for a lock of this kind; it has got it. */
void mutex_request(struct probe_thread *thread, ompt_mutex_t kind, uintptr_t place);
void mutex_acquire(ompt_mutex_t kind);

/* A call that is a barrier or a taskwait only at times. It is known to be one once a task runs inside it. */
struct possible_wait {
    enum state state;
    uintptr_t place;
    uint64_t start;
    bool is_confirmed;
};

void possible_wait_begin(struct probe_thread *thread, struct possible_wait *wait, enum state state, uintptr_t place);
/* Enters the state of omp_self.possible_wait, as of its start. */
void possible_wait_confirm(struct probe_thread *thread);
void possible_wait_end(const struct possible_wait *wait, bool has_waited);

void on_sync_region_wait(ompt_sync_region_t kind, ompt_scope_endpoint_t endpoint, ompt_data_t *parallel,
                         ompt_data_t *task, const void *return_address);
void on_mutex_acquire(ompt_mutex_t kind, unsigned hint, unsigned implementation, ompt_wait_id_t mutex,
                      const void *return_address);
void on_mutex_acquired(ompt_mutex_t kind, ompt_wait_id_t mutex, const void *return_address);
void on_mutex_released(ompt_mutex_t kind, ompt_wait_id_t mutex, const void *return_address);
void on_masked(ompt_scope_endpoint_t endpoint, ompt_data_t *parallel, ompt_data_t *task, const void *return_address);

#endif
