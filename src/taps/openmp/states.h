/*
 * The states of an OpenMP thread, and what it counts. Every change takes its time as an argument, so that one clock
 * read can end a state and begin the next.
 */
#ifndef STINT_OPENMP_STATES_H
#define STINT_OPENMP_STATES_H

#include "record/probe.h"

/* Each state: its constant, its zone's name, its category and its construct. */
#define OMP_STATES(X)                                        \
    X(OMP_SERIAL, "omp serial", WORK, SERIAL)                \
    X(OMP_PARALLEL, "omp parallel", WORK, REGION)            \
    X(OMP_OVERHEAD, "omp overhead", OVERHEAD, NONE)          \
    X(OMP_LOOP, "omp loop", WORK, LOOP)                      \
    X(OMP_SCHEDULING, "omp scheduling", OVERHEAD, NONE)      \
    X(OMP_BARRIER, "omp barrier", WAITING, NONE)             \
    X(OMP_CRITICAL, "omp critical", WORK, LOCK)              \
    X(OMP_CRITICAL_WAIT, "omp critical wait", WAITING, LOCK) \
    X(OMP_LOCK_WAIT, "omp lock wait", WAITING, NONE)         \
    X(OMP_SINGLE, "omp single", WORK, NONE)                  \
    X(OMP_MASTER, "omp master", WORK, NONE)                  \
    X(OMP_TASK, "omp task", WORK, NONE)                      \
    X(OMP_TASKWAIT, "omp taskwait", WAITING, NONE)           \
    X(OMP_IDLE, "omp idle", WAITING, IDLE)

/* Each counter: its constant, its name, its noun and its role. The summary shows those with a noun. */
#define OMP_COUNTERS(X)                                                             \
    X(COUNT_SERIAL_REGIONS, "omp_serial_regions", "serial region", ROLE_NONE)       \
    X(COUNT_PARALLEL_REGIONS, "omp_parallel_regions", "parallel region", ROLE_NONE) \
    X(COUNT_NESTED_REGIONS, "omp_nested_regions", "nested region", ROLE_NONE)       \
    X(COUNT_MISSED_REGIONS, "omp_missed_regions", NULL, ROLE_MISSED)                \
    X(COUNT_LOOPS, "omp_loops", "loop", ROLE_NONE)                                  \
    X(COUNT_BARRIERS, "omp_barriers", "barrier", ROLE_NONE)                         \
    X(COUNT_CRITICALS, "omp_criticals", "critical", ROLE_NONE)                      \
    X(COUNT_REDUCTIONS, "omp_reductions", "reduction", ROLE_NONE)                   \
    X(COUNT_TASKS, "omp_tasks", "task", ROLE_NONE)                                  \
    X(COUNT_STOLEN_TASKS, "omp_stolen_tasks", "stolen task", ROLE_NONE)

#define OMP_CONSTANT(constant, ...) constant,
enum state { OMP_STATES(OMP_CONSTANT) OMP_STATE_COUNT };
enum count { OMP_COUNTERS(OMP_CONSTANT) COUNT_KINDS };

struct omp_names {
    const struct probe_name *states[OMP_STATE_COUNT], *counts[COUNT_KINDS], *iterations;
};

extern struct omp_names omp_names __attribute__((visibility("hidden")));

void states_make_names(void);
/* `place` may be 0, and `remark` NULL. */
const struct probe_name *state_make_name(enum state state, uintptr_t place, const char *remark);

/* No zone of the user's outlasts its region or its task. */
FAST_PATH unsigned state_number(enum state state) {
    return state + (state == OMP_PARALLEL || state == OMP_TASK ? PROBE_STRICT : 0U);
}

FAST_PATH bool state_is_current(const struct probe_thread *thread, enum state state) {
    return probe_is_in_state(thread, state_number(state));
}

/* NULL if it is not recorded. */
FAST_PATH struct probe_zone *state_enter(struct probe_thread *thread, enum state state, const struct probe_name *name,
                                         uint64_t now) {
    return probe_enter_state(thread, state_number(state), name, now);
}

/* Ends the innermost such state of the current region or task, if there is one, and all states inside it. */
FAST_PATH void state_leave(struct probe_thread *thread, enum state state, uint64_t now) {
    probe_leave_state(thread, state_number(state), now);
}

FAST_PATH void state_count(struct probe_thread *thread, struct probe_zone *owner, enum count count) {
    probe_count(thread, owner, omp_names.counts[count], 1);
}

#endif
