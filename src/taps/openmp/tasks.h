/* Explicit tasks. */
#ifndef STINT_OPENMP_TASKS_H
#define STINT_OPENMP_TASKS_H

#include "taps/openmp/regions.h"

/* Where the next tasks that this thread makes are written. */
void tasks_announce(uintptr_t place);

/* A task's name, which may be NULL, and the thread that is making it, in one word that is never 0. */
uint64_t task_origin(const struct probe_name *name);

/* For a task that runs from start to end in one call. `task` is any address that stands for it. False if it is dropped.
 */
bool task_begin(struct probe_thread *thread, const void *task, uint64_t origin);
void task_end(const void *task);

void tasks_end_inside_slowly(struct probe_thread *thread, const ompt_data_t *task, uint64_t now);

/* `task` runs again, so any inside it are over; an untied one may have reported its end on another thread. */
static inline void tasks_end_inside(struct probe_thread *thread, const ompt_data_t *task, uint64_t now) {
    if (omp_self.running_tasks)
        tasks_end_inside_slowly(thread, task, now);
}

void tasks_release(void);

void on_task_create(ompt_data_t *parent, const ompt_frame_t *frame, ompt_data_t *task, int flags, int has_dependences,
                    const void *return_address);
void on_task_schedule(ompt_data_t *prior, ompt_task_status_t status, ompt_data_t *next);

#endif
