/* One profile on its way into a table: where each of its label sets, paths and metrics goes. */
#ifndef STINT_QUERY_MAPPING_H
#define STINT_QUERY_MAPPING_H

#include "query/table_state.h"

enum { IDENTITY_RUN, IDENTITY_RANK, IDENTITY_PID, IDENTITY_THREAD, IDENTITY_PARTS };

struct intake_set {
    const struct label_set *foreign;
    const struct label_set *labels; /* NULL if the view leaves it out */
    bool is_wanted;                 /* it has a metric that the view shows */
    const struct label_set *member;
    const char *identity[IDENTITY_PARTS]; /* of the thread that measured it */
    const struct run *run;                /* the profile's; may be NULL */
    size_t run_order;
    uint64_t launch_stamp; /* 0 unless its run is one rank of a job */
    struct series **series;
    size_t count;
};

struct intake_path {
    const struct path *path;           /* NULL if the view leaves it out */
    const struct path *outer_namesake; /* the nearest ancestor that goes to the same row */
    bool chosen;                       /* by --filter */
    bool covered;                      /* it or an ancestor is chosen */
    bool has_estimated_child;
};

/* How paths become rows. */
enum intake_projection { PROJECT_TREE, PROJECT_FLAT, PROJECT_COLUMN_NAME, PROJECT_COLUMN_DETAIL, PROJECT_COLUMN_PATH };

struct intake {
    struct table *table;
    const struct profile *profile;
    struct intake_set *sets;       /* run by run, and in a run thread by thread */
    struct intake_path *paths;     /* by index */
    const struct metric **metrics; /* by index; NULL if the view leaves it out */
    struct series **series;        /* what the sets point into */
    size_t least_rows;             /* that the series would make if the view pooled only labels */
    bool borrows;
    struct text scratch;
};

/* Each returns 0 or -ENOMEM. Free the intake either way. */
int intake_begin(struct intake *intake, struct table *table, const struct profile *profile);
int intake_find_launches(struct intake *intake);
int intake_project(struct intake *intake, enum intake_projection projection);
/* Whether an outer call that goes to the same row already holds this series' sum. */
bool intake_is_recursion(const struct intake *intake, const struct series *series);
int intake_free(struct intake *intake);

#endif
