/* One thread's nodes as series: the part of a snapshot that knows each kind of node. */
#ifndef STINT_SNAPSHOT_GATHER_H
#define STINT_SNAPSHOT_GATHER_H

#include "snapshot/balance.h"
#include "snapshot/overhead.h"
#include "snapshot/snapshot.h"
#include "snapshot/walk.h"

/* A series of pooled threads, and its sum before the record that is being gathered. */
struct pooled_part {
    struct series *series;
    double before;
};

struct gathering {
    struct walk walk;
    const struct snapshot_request *request;
    const struct process_record *process;
    const struct thread *thread;
    uint32_t role; /* of the thread, as it was when it got its labels */
    const struct label_set *labels;
    double tick_ns;
    uint64_t since_ns;                      /* when the time that the snapshot covers began, on CLOCK_MONOTONIC */
    uint64_t unix_offset_ns;                /* from that clock to the time of day */
    struct hash_set open_nodes;             /* of this thread */
    struct hash_set skipped_paths;          /* of this thread: where it has counted only during skipped calls */
    struct hash_set early_costs;            /* of this thread's hot zones, by node */
    ARRAY(struct hot_estimate) estimates;   /* of this thread */
    ARRAY(struct pooled_part) pooled_parts; /* of this thread */
    struct hash_set pooled_series;          /* the same, by series */
    struct hash_set zone_entries;           /* by labels and path */
    struct zone_entry *newest_entry;
};

/* Failures go to walk.status. */
void gather_thread(struct gathering *gathering);
/* Adds the slowest of the calls that `figures` has. */
void gather_slow_calls(struct gathering *gathering, const struct node *node, const struct node_figures *figures,
                       struct series *series);
/* Never 0, which stands for an unknown time. */
uint64_t gather_monotonic_ns(const struct gathering *gathering, uint64_t ticks);
/* Settles the series from index `first` on, once all threads have added to them. */
void gather_finish(struct gathering *gathering, size_t first);

#endif
