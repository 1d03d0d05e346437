/*
 * The states of an OpenMP thread, as zones. The recorder's tree is the only stack of them: a node's frame says which
 * state it is. Every change takes its time as an argument, so that one clock read can end a state and begin the next.
 */
#ifndef STINT_OPENMP_STATES_H
#define STINT_OPENMP_STATES_H

#include "common/tap.h"
#include "record/threads.h"
#include "record/zones.h"

enum state {
    OMP_SERIAL,
    OMP_PARALLEL,
    OMP_OVERHEAD,
    OMP_LOOP,
    OMP_SCHEDULING,
    OMP_BARRIER,
    OMP_CRITICAL,
    OMP_CRITICAL_WAIT,
    OMP_LOCK_WAIT,
    OMP_SINGLE,
    OMP_MASTER,
    OMP_TASK,
    OMP_TASKWAIT,
    OMP_IDLE,
    OMP_STATE_COUNT
};

enum count {
    COUNT_SERIAL_REGIONS,
    COUNT_PARALLEL_REGIONS,
    COUNT_NESTED_REGIONS,
    COUNT_MISSED_REGIONS,
    COUNT_LOOPS,
    COUNT_BARRIERS,
    COUNT_CRITICALS,
    COUNT_TASKS,
    COUNT_KINDS
};

struct omp_names {
    const struct name *states[OMP_STATE_COUNT], *counts[COUNT_KINDS], *iterations;
};

extern struct omp_names omp_names __attribute__((visibility("hidden")));

void states_make_names(void);

static inline uint64_t state_frame(enum state state) {
    return FRAME_STATE_OVER + 1 + state;
}

static inline bool state_is_current(const struct thread *thread, enum state state) {
    return current_node(thread)->frame == state_frame(state);
}

struct node *state_open_slowly(struct thread *thread, const struct name *name);
void state_leave_slowly(struct thread *thread, enum state state, uint64_t now);

/* NULL if it is not recorded. */
FAST_PATH struct node *state_enter(struct thread *thread, enum state state, const struct name *name, uint64_t now) {
    struct node *node = name && !STINT_LOAD_(thread->head.state) ? node_find_child(current_node(thread), name) : NULL;
    if (UNLIKELY(!node) && !(node = state_open_slowly(thread, name)))
        return NULL;
    node->frame = state_frame(state);
    ((struct zone *)node)->start = now;
    set_current_node(thread, node);
    return node;
}

/* Ends the innermost such state of the current region or task, if there is one, and all states inside it. */
FAST_PATH void state_leave(struct thread *thread, enum state state, uint64_t now) {
    struct zone *zone = (struct zone *)current_node(thread);
    if (UNLIKELY(zone->node.frame != state_frame(state) || thread->traces || STINT_LOAD_(thread->head.state) ||
                 !zone_try_finish(zone, now)))
        state_leave_slowly(thread, state, now);
    else
        set_current_node(thread, zone->node.parent);
}

/* Takes back the open node's call, as if it had never begun. */
void state_cancel(struct thread *thread);

/* As node_child, without a call where the child exists. */
FAST_PATH struct node *state_child(struct thread *thread, struct node *owner, const struct name *name) {
    struct node *child = name ? node_find_child(owner, name) : NULL;
    return UNLIKELY(!child) ? node_child(thread, owner, name) : child;
}

FAST_PATH void state_count(struct thread *thread, struct node *owner, enum count count) {
    struct node *counter = state_child(thread, owner, omp_names.counts[count]);
    if (counter)
        STORE(counter->head.tally, counter->head.tally + 1);
}

#endif
