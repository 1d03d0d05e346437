/* One profile on its way into a table: where each of its label sets, paths and metrics goes. */
#ifndef STINT_QUERY_MAPPING_H
#define STINT_QUERY_MAPPING_H

#include "query/table_state.h"

enum { IDENTITY_RUN, IDENTITY_RANK, IDENTITY_PID, IDENTITY_THREAD, IDENTITY_PARTS };

struct mapped_set {
    const struct label_set *foreign;
    const struct label_set *labels; /* NULL if the view leaves it out */
    bool is_wanted;                 /* it has a metric that the view shows */
    const struct label_set *member;
    const char
        *identity[IDENTITY_PARTS];  /* of the thread that measured it; the run is the whole that it is a part of */
    const struct run *run;          /* the profile's; may be NULL */
    size_t run_order, thread_order; /* the lowest index among the sets of its run, and of its thread */
    uint64_t start_ns, end_ns;      /* of the participants that have these labels; both 0 if unknown */
    bool is_participant;
    struct table_thread *thread;
    struct series **series;
    size_t count;
};

struct mapped_path {
    const struct path *path;           /* NULL if the view leaves it out */
    const struct path *outer_namesake; /* the nearest ancestor that goes to the same row */
    bool chosen;                       /* by --filter */
    bool covered;                      /* it or an ancestor is chosen */
    bool has_estimated_child, has_children;
    const struct mapped_set *latest_below; /* the last set that was found to have rows below it */
};

/* How paths become rows. */
enum projection { PROJECT_TREE, PROJECT_FLAT, PROJECT_COLUMN_NAME, PROJECT_COLUMN_DETAIL, PROJECT_COLUMN_PATH };

struct mapping {
    struct table *table;
    const struct profile *profile;
    struct mapped_set *sets;       /* run by run, and in a run thread by thread */
    struct mapped_path *paths;     /* by index */
    const struct metric **metrics; /* by index; NULL if the view leaves it out */
    struct series **series;        /* what the sets point into */
    double *not_work;              /* of the current set, by path and metric; NULL if the profile has no states */
    double *children;              /* likewise, the sums of each series' children; NULL if no row recurs */
    struct crews crews;            /* empty if the profile has no states */
    path_map whole_paths;          /* in the table's `wholes` */
    size_t least_rows;             /* that the series would make if the view pooled only labels */
    size_t run_count;
    bool borrows, has_counters, has_loose_calls;
    struct text scratch;
};

/* Makes a life, which may be unknown as yet, cover another. */
static inline void life_widen(uint64_t *start, uint64_t *end, uint64_t other_start, uint64_t other_end) {
    if (other_end == 0)
        return;
    *start = *end == 0 || other_start < *start ? other_start : *start;
    *end = other_end > *end ? other_end : *end;
}

/* Each returns 0 or -ENOMEM. Free the mapping either way. */
int mapping_begin(struct mapping *mapping, struct table *table, const struct profile *profile);
/* Gives each set its thread, and with that its run. */
int mapping_find_threads(struct mapping *mapping);
int mapping_project(struct mapping *mapping, enum projection projection);
int mapping_find_recursion(struct mapping *mapping);
/* See recursion.c. The second is for the series of the set that the first was last given. */
void mapping_sum_children(struct mapping *mapping, const struct mapped_set *set);
struct recursion mapping_recursion(const struct mapping *mapping, const struct run *run, const struct series *series);
/* See work.c. The second gives a fraction of the series' sum, and must follow the first once for each of the set's. */
void mapping_find_not_work(struct mapping *mapping, const struct mapped_set *set);
double mapping_take_not_work(struct mapping *mapping, const struct series *series);
int mapping_free(struct mapping *mapping);

/* Adds the set's sampled time to its thread's life. NULL when memory is short. */
const struct idle_entry *idle_add_thread(struct table *table, const struct mapped_set *set);
/* Returns 0 or -ENOMEM. */
int idle_add_self(struct table *table, const struct idle_entry *life, struct row *row, double self);
/* The labels of a part of a run, without that of its interval. NULL when memory is short. */
const struct label_set *labels_of_whole(struct profile *profile, const struct label_set *labels,
                                        const struct run *part);
/* See hot_spots.c. Returns 0 or -ENOMEM. */
int mapped_set_keep_lines(struct table *table, const struct mapped_set *set);

/* See wholes.c. `run` may be NULL. The second returns 0 or -ENOMEM. */
bool table_waits_for_whole(const struct table *table, const struct run *run);
int mapping_keep_part(struct mapping *mapping, const struct mapped_set *set);

#endif
