/* An arena's zones as series of a profile. */
#ifndef STINT_SNAPSHOT_SNAPSHOT_H
#define STINT_SNAPSHOT_SNAPSHOT_H

#include "arena/arena.h"
#include "profile/profile.h"

struct gathering;
struct node_figures;

/* What the previous snapshot saw. All zeros is the start. */
struct snapshot_history {
    struct hash_set nodes, weights;
    struct pool pool;
    uint64_t taken_ns;
    bool takes_slow_calls; /* only one history of an arena may, and only if that `has_intervals` */
    /* Swaps the figures for what is new in them. A pointer, so that the library links none of that code. */
    int (*keep_only_change)(struct snapshot_history *, const struct thread *, const struct node *,
                            struct node_figures *);
    /* They wait there for the interval in which the node's open call ends. NULL if it has no past yet. */
    struct child_costs *(*child_costs)(struct snapshot_history *, const struct node *);
};

void snapshot_history_free(struct snapshot_history *history);

enum open_zones {
    OPEN_ZONES_IGNORED, /* they will be in a later interval */
    OPEN_ZONES_COUNTED,
    OPEN_ZONES_NAMED, /* the processes have ended, so a warning says where */
};

struct snapshot_request {
    struct arena *arena;
    const struct process_record *process; /* NULL for all */
    const struct label_set *labels;       /* for every series */
    struct run *run;                      /* gets the clock's facts */
    struct snapshot_history *history;     /* NULL, except for snapshot_take_interval */
    enum open_zones open_zones;
    double tick_ns;     /* of the CPU's counter; 0 to have it measured */
    uint64_t now_ticks; /* on the clock of `process`, if its threads are known to be alive; else 0 */
    const struct node_selection *selection;             /* NULL for all; see walk.h */
    void (*add_to_thread)(struct gathering *gathering); /* NULL, or for what only the command reads */
    void *context;
    double busy_ns; /* the CPU time of the whole run, once that is over and known */
};

/* Returns 0 or -ENOMEM. Of a damaged arena it gives what makes sense, and a warning. */
int snapshot_take(const struct snapshot_request *request, struct profile *profile);
/* The same for only what is new since the history's previous use. */
int snapshot_take_interval(const struct snapshot_request *request, struct profile *profile);

#endif
