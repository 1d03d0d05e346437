/* What the categories of a profile's paths come to, in a few sentences: the serial share, imbalance, contention
 * and communication. */
#ifndef STINT_QUERY_SUMMARY_H
#define STINT_QUERY_SUMMARY_H

#include "query/table.h"

#include <math.h>

/* A region, a loop, a lock or a call, from wherever it was reached. Times are in ns, summed over runs. */
struct summary_construct {
    const struct path *element;
    double busiest, mean;                  /* of threads' work in a region or a loop, in each run's worst process */
    const char *busiest_thread;            /* NULL if it was not always the same */
    const struct summary_construct *inner; /* the one directly inside it that had the largest excess in any team */
    double inner_excess;
    double unmatched_work; /* of the teams that are left out of the above; see struct crew_place */
    double waited, held;   /* of a call, the first is its time */
};

struct summary_count {
    const char *noun;
    double count;
};

/* One rank's figures, summed over its processes in all runs. */
struct summary_rank {
    const char *name; /* NULL without a launcher */
    double processes;
    double life;          /* from the library's start to its end, without those two */
    double communication; /* of all its threads, so it may exceed `life` */
};

/* The runs that the view pools: rank by rank, or for the ranks' calls all together. */
struct summary_case {
    const char *title, *runtime;
    ARRAY(struct summary_construct *) constructs;
    ARRAY(struct summary_count) counts;
    ARRAY(struct summary_rank *) ranks; /* empty unless it is of their calls */
    const char *latest_run;
    double runs, processes;                    /* the second over all runs, of those that have regions */
    double life, serial;                       /* of the processes */
    double region_work;                        /* of all threads */
    double by_category[CATEGORY_OVERHEAD + 1]; /* where the states are no runtime's */
    bool has_many_starters;                    /* of regions, in one process */
    bool lacks_serial;                         /* some of their life was not recorded */
    bool lacks_threads;                        /* --where leaves some out */
    bool lacks_calls;                          /* it is a rank's, and its waiting for the others was not recorded */
    bool has_open_calls, has_many_callers;     /* of ranks; the second are threads of one process */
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

struct run_means {
    double wall, sum;
    size_t runs, most_threads; /* the second in one run */
};

/*
 * Under view.keep_figures, the means for one run of a row that adds up, and of all rows with its labels and metric
 * together. Both are over the same runs, so a run that lacks the row counts as 0.
 */
struct run_means summary_row_means(const struct table *table, const struct row *row);
struct run_means summary_group_means(const struct table *table, const struct row *row);

/* Whether a mean count is shown as a whole number, which then has three digits or is exact. */
static inline bool summary_count_is_whole(double mean) {
    return mean >= 100 || fabs(mean - round(mean)) < 1e-9;
}

/* For summary_finish. */
int summary_write_notes(const struct summary *summary, const struct view *view, const char *title,
                        struct profile *notes);

#endif
