/* What the categories of a profile's paths come to, in a few sentences: the serial share, imbalance and contention. */
#ifndef STINT_QUERY_SUMMARY_H
#define STINT_QUERY_SUMMARY_H

#include "query/view.h"

/* A region, a loop or a lock, from wherever it was reached. Times are in ns, summed over runs. */
struct summary_construct {
    const struct path *element;
    double busiest, mean;       /* of the work that threads did in a region or a loop */
    const char *busiest_thread; /* NULL if it was not always the same */
    double waited, held;
};

struct summary_count {
    const char *noun;
    double count;
};

/* The runs that the view pools, rank by rank. */
struct summary_case {
    const char *title, *runtime;
    ARRAY(struct summary_construct *) constructs;
    ARRAY(struct summary_count) counts;
    const char *latest_run;
    double runs;
    double life, serial;                       /* of the processes */
    double region_work;                        /* of all threads */
    double by_category[CATEGORY_OVERHEAD + 1]; /* where the states are no runtime's */
    bool has_many_starters;                    /* of regions, in one process */
    bool lacks_serial;                         /* some of their life was not recorded */
};

/* All zeros is an empty one. */
struct summary {
    ARRAY(struct summary_case *) cases;
    struct hash_set index;
    struct profile names;
    struct profile parts; /* the sums of the runs that come in parts, which mean little until they are all in */
};

/* Each returns 0 or -ENOMEM. The second adds the sentences to `notes`, after `title` unless that is empty. */
int summary_add(struct summary *summary, const struct view *view, const struct profile *profile);
int summary_finish(struct summary *summary, const struct view *view, const char *title, struct profile *notes);
void summary_free(struct summary *summary);

/* For summary_finish. */
int summary_write_notes(const struct summary *summary, const char *title, struct profile *notes);

#endif
