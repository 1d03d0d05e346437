/* Profiles seen through a view: pooled, chosen and sorted rows, and their statistics. */
#ifndef STINT_QUERY_TABLE_H
#define STINT_QUERY_TABLE_H

#include "profile/profile.h"
#include "query/view.h"

/* What made a row, which chooses its default columns. */
enum row_source { SOURCE_SWEEP, SOURCE_BENCH, SOURCE_ZONES, SOURCE_LOG };

/* One thread's, rank's or run's part of a row, under --across. */
struct row_member {
    const struct label_set *labels; /* the label itself; for a thread or pid also what tells it from its namesakes */
    struct wide sum;
};

/* What some ranks of a job, which arrived one after another, add to a row. */
struct row_launch {
    uint64_t stamp;
    double wall, sum;
    uint32_t threads;
};

/* How a row's sum is spread over threads and runs. Series arrive run by run, and in a run thread by thread. */
struct row_threads {
    ARRAY(double) walls;               /* the busiest thread's sum in each run, sorted at the end */
    double means;                      /* the mean thread's sum in each run, added up */
    uint32_t most;                     /* threads in one run */
    bool some_pooled;                  /* so the busiest may be unknown */
    ARRAY(struct row_launch) launches; /* not yet in the figures above */
    /* The run and the thread that are being added. */
    bool is_launch;
    uint32_t run_threads;
    uint64_t run_stamp, thread_stamp;
    double run_wall, run_sum, thread_sum;
};

/* How a row divides. The rows that are one thread's part of one run, as most in a large table are, share one. */
struct row_parts {
    struct row_threads threads;
    double sum_variance;
    ARRAY(struct row_member) members; /* under --across, in the order of their labels */
    ARRAY(struct row *) runs;         /* under view.keep_runs, this row in each run alone, in order of arrival */
};

/* The series that a view pools. Read figures with row_statistics, which knows about recursion and estimates. */
struct row {
    const struct label_set *labels; /* those that the view keeps apart */
    const struct path *path;        /* under --flat, one name */
    const struct metric *metric;    /* under --unit cycles, a time's unit and figures are in cycles */
    const struct run *run;          /* the first that fed it; NULL if unknown */
    enum row_source source;
    bool is_total;      /* added by --total */
    bool adds_up;       /* a time or a counter, and so in totals; not a peak, a slope or any other value */
    bool outside_total; /* all of its series are */
    bool is_mark;       /* a checkpoint, which overlaps the zones */
    bool too_short;     /* too near the cost of a zone to trust */
    bool has_sum, sum_estimated, self_estimated;
    bool is_launch; /* that of run_stamp */
    bool owns_measures;
    struct measures *measures; /* a series' own, while the row has only that one and the profile lasts */
    struct wide sum, self;
    double share;
    double trust;                     /* by how many ns its calls outlast the least that can be trusted */
    uint64_t run_stamp, thread_stamp; /* of the first series that had a sum */
    struct row_parts *parts;
    struct row *baseline; /* under --speedup; NULL if there is none */
    double scale;         /* under --speedup, the label's value over the baseline's; NaN if not numbers */
    struct row_node *node;
    struct row *next; /* of the same node */
};

/* A path under one set of labels. */
struct row_node {
    const struct label_set *labels;
    const struct path *path;
    struct row *rows;      /* main metrics first; NULL where the node only leads to others */
    struct row *first_row; /* to be made; the others are in an index */
    struct row_node *parent, *children, *sibling;
    uint64_t calls; /* of its zone */
    bool chosen, shown;
};

struct table {
    const struct view *view;
    /* After table_finish: by labels, then depth first, then main metrics first. */
    ARRAY(struct row *) rows;
    text_list label_keys; /* those that the view keeps apart */
    bool is_tree;         /* some path has a parent */
    /* Holds the rows' labels, paths, metrics and runs. Its notes are the profiles' and the view's. It has no series. */
    struct profile names;
    struct table_state *state;
};

/* The view must outlive the table. Call table_free whether or not these succeed. */
int table_begin(struct table *table, const struct view *view, struct error *error);
/* A profile with stored tallies must outlive the table; any other may be freed at once. */
int table_add(struct table *table, const struct profile *profile, struct error *error);
/* Adds the profile and frees it as soon as that is safe, also on failure. */
int table_take(struct table *table, struct profile *profile, struct error *error);
/* The second half of table_take. `status` is that of table_add, and is passed on. */
int table_release(struct table *table, struct profile *profile, int status, struct error *error);
int table_finish(struct table *table, struct error *error);
/* The whole table of one profile, which it borrows from: that must outlive it, and gain no paths or samples. */
int table_build(struct table *table, const struct view *view, const struct profile *profile, struct error *error);
/* Refuses options that name a label, value or metric which no profile had. The rows are sound either way. */
int table_check_names(const struct table *table, struct error *error);
void table_free(struct table *table);

/* The row, shown or cut by --top, with these parts of `table->names`; or NULL. */
struct row *table_find(const struct table *table, const struct label_set *labels, const struct path *path,
                       const struct metric *metric);
/* The row of the same labels and path that has the named metric; or NULL. */
struct row *row_sibling(const struct row *row, const char *metric);

/* In the metric's own unit, so times are in ns; NaN where there is no data. Returns 0 or a negative errno. */
int row_statistics(struct row *row, const struct statistic *statistics, size_t count, double *values);
/* For a loop that is at `index`. Sorted rows lie all over memory, and most of their time would go in waiting for it. */
void rows_prefetch(struct row *const *rows, size_t index, size_t count);
/* One statistic; NaN also on failure. */
double row_statistic(struct row *row, const struct statistic *statistic);
/* The same by a name that is known to be right, as in row_value(row, "median"). */
double row_value(struct row *row, const char *name);
/* What the double `value` of a sum, self time, number of items or member's sum leaves out; else 0. */
double row_remainder(const struct row *row, enum statistic_kind kind, double value);
/* The busiest thread's sum in each run, rising. Returns their number. */
size_t row_walls(const struct row *row, const double **walls);
/* What a speedup compares: `wall`, or the median where the row does not add up. */
double row_typical(struct row *row);
bool row_is_estimated(const struct row *row, const struct statistic *statistic);
bool row_is_counter(const struct row *row);
/* Under --across, the member with the largest sum; else NULL. */
const struct row_member *row_slowest(const struct row *row);

/* True if all of `text` is a finite number. */
bool label_number(const char *text, double *number);
/* Whether a label's name says that it is a number of threads or processes. */
bool label_counts_threads(const char *label);

enum { HISTOGRAM_BIN_LIMIT = 128 };

struct row_histogram {
    size_t count;     /* of bins; 0 where the row has no samples */
    bool logarithmic; /* the edges have equal ratios instead of equal differences */
    double edges[HISTOGRAM_BIN_LIMIT + 1];
    uint64_t samples[HISTOGRAM_BIN_LIMIT];
};

/* At most `bins` bins from the smallest sample to the largest. Returns 0 or a negative errno. */
int row_histogram(struct row *row, size_t bins, struct row_histogram *histogram);

#endif
