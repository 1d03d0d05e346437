/* Counters, values and items, which belong to the open zone, and the watches that phases keep on counters. */
#ifndef STINT_RECORD_COUNTERS_H
#define STINT_RECORD_COUNTERS_H

#include "arena/layout.h"

/* `name` is of KIND_COUNTER, and may be NULL. */
void node_count(struct thread *thread, struct node *owner, const struct name *name, int64_t amount);
/* `name` is of KIND_VALUE, and may be NULL. */
void node_add_value(struct thread *thread, struct node *owner, const struct name *name, double number);

/*
 * Counting leaves no trace but the tally, so a watch has to look at counters.
 * To keep them few, one that has not changed for a while goes to sleep: it is hidden among its zone's children, so the
 * next count takes the slow path, which wakes it and adds it to the open watches.
 */

struct watched {
    struct watched *next;
    struct counter *counter;
    int64_t amount; /* its tally at the watch's start; after the end, its gain */
};

/* Guarded by the recorder's lock. All zeros is the start. */
struct watches {
    struct watch marks; /* it is always open, and heads the list of those that are */
    struct counter *awake;
    struct watched *spare;
    uint64_t epoch;
};

/* One that is open begins again. */
void watch_begin(struct watch *watch);
/* Give the result to watch_release. That of the marks goes on at once, with no gap. */
struct watched *watch_end(struct watch *watch);
void watch_release(struct watched *counters);

/* For a new counter, or one that has been asleep. */
void counter_wake_locked(struct counter *counter);
/* Only the thread itself may hide its counters. Until it does, its state keeps it from counting. */
void counters_put_to_sleep(struct thread *thread);

#endif
