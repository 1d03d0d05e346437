/* Profiles seen through a view: pooled, chosen and sorted rows, and their statistics. */
#ifndef STINT_QUERY_TABLE_H
#define STINT_QUERY_TABLE_H

#include "profile/profile.h"
#include "query/view.h"

/* A thread, or a process or a log that has none, as one table knows it. */
struct table_thread {
    uint64_t run;              /* a number for the run; the ranks of a job and the intervals of a run share one */
    const char *clock;         /* lives can be compared where this is the same */
    uint64_t start_ns, end_ns; /* all of time, if they are unknown */
    uint64_t number;           /* in order of arrival */
    bool is_joined;            /* its run may go on in a later profile */
};

/* A thread, a rank or another value of the label of --across, in one run. */
struct table_member {
    const struct label_set *labels; /* the label itself; for a thread or pid also what tells it from its namesakes */
    uint64_t run;
    size_t place; /* of its labels in natural order, once the table is finished */
};

/* A member's part of a row. There is one for each series, so it is kept small. */
struct row_member {
    const struct table_member *who;
    struct wide sum; /* of a peak its largest sample, and of a level its mean */
    union {
        double work;    /* of a sum, the part that is not waiting or the like, in one run */
        uint64_t count; /* of a level, until its mean is known */
    };
};

struct open_sum {
    const struct table_thread *thread;
    double sum;
};

/* Few rows have these; see struct thread_sum. */
struct open_detail {
    double chain, not_work;
    uint64_t leads;
};

/* How a sum is spread over threads and runs. Series arrive run by run, and in a run thread by thread. */
struct thread_sums {
    ARRAY(struct open_sum) open;       /* of the runs that may yet go on */
    ARRAY(struct open_detail) details; /* one for each of those; or none, while each sum is all sequential work */
    ARRAY(double) walls, sums;         /* one for each of the other runs, sorted at the end */
    struct wide total;                 /* of those runs' sums */
    double busiest, means;             /* the busiest and the mean thread's work in each run, added up */
    uint32_t most;                     /* threads in one run */
    bool keeps_sums;                   /* else `sums` stays empty, because only a figure needs their median */
    bool some_pooled, some_not_work;
    bool some_unmatched; /* see struct crew_place */
    bool some_chained;   /* a run's wall time is that of several threads in turn */
};

/* How a row divides. The rows that are one thread's part of one run, as most in a large table are, share one. */
struct row_parts {
    struct thread_sums threads;
    double sum_variance, self_variance;
    double self_when_idle; /* of a sampled row: the part of `self` on threads that hardly ran */
    double outside_total;  /* the fraction of `self` that no total has, where only some of its series count */
    ARRAY(struct row_member) members; /* under --across, in the order of their labels */
    uint64_t idle;                    /* under --across, those who took part in the run but did nothing in this row */
    bool lacks_members;               /* under --across thread, pooled threads are in the sum but are no members */
    ARRAY(struct row *) runs;         /* under view.keep_runs, this row in each run alone, in order of arrival */
    struct listed_call *slowest;      /* under --slowest, the first of them; see slowest/listing.h */
};

/* The series that a view pools. Read figures with row_statistics, which knows about recursion and estimates. */
struct row {
    const struct label_set *labels; /* those that the view keeps apart */
    const struct path *path;        /* under --flat, one name */
    const struct metric *metric;    /* under --unit cycles, a time's unit and figures are in cycles */
    const struct run *run;          /* the first that fed it; NULL if unknown */
    bool is_total;                  /* added by --total */
    bool in_total;                  /* some of its series are */
    bool failed;                    /* all of its series did */
    bool too_short;                 /* too near the cost of a zone to trust */
    bool has_sum, sum_estimated, self_estimated;

    bool owns_measures;
    struct measures *measures; /* a series' own, while the row has only that one and the profile lasts */
    struct wide sum, self;
    double overhead, self_overhead; /* the cost of measuring that is in `sum`, and that was taken out of `self` */
    double share;
    union {
        const struct moments *later; /* of a total, whose count may be of other calls than its passes */
        double trust; /* of any other row: by how many ns its calls outlast the least that can be trusted */
    };
    const struct table_thread *thread; /* of the first series that had a sum; in the row of one run, of its first */
    struct row_parts *parts;
    struct row *baseline;          /* under --speedup; NULL if there is none */
    struct known_quantiles *known; /* see rows_prepare_quantiles */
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
    union {
        uint64_t calls; /* of its zone, until the table is finished */
        double weight;  /* after that; see pruning.c */
    };
    double scale; /* under --speedup, the label's value over the baseline's; NaN if not numbers */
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
/* Each gives the row of the same labels and path that has such a metric; or NULL. */
struct row *row_sibling(const struct row *row, const char *metric);
struct row *row_sibling_with_role(const struct row *row, enum metric_role role);

/* Of one of the row's sums, the part that totals and pictures count, given that it is in the total at all. */
static inline double row_counted(const struct row *row, double sum) {
    return sum * (1 - row->parts->outside_total);
}

/* Whether over a tenth of its sum is the cost of measuring. */
static inline bool row_is_distorted(const struct row *row) {
    return row->overhead > 0 && row->overhead > row->sum.high / 10;
}

static inline bool row_adds_up(const struct row *row) {
    return row->metric->combine == COMBINE_SUM;
}

/* In the metric's own unit, so times are in ns; NaN where there is no data. Returns 0 or a negative errno. */
int row_statistics(struct row *row, const struct statistic *statistics, size_t count, double *values);
/* Finds on several threads the quantiles that row_statistics would otherwise select from stored tallies, one by one. */
void rows_prepare_quantiles(struct table *table, struct row *const *rows, size_t row_count,
                            const struct statistic *statistics, size_t count);
/* For a loop that is at `index`. Sorted rows lie all over memory, and most of their time would go in waiting for it. */
void rows_prefetch(struct row *const *rows, size_t index, size_t count);
/* One statistic; NaN also on failure. */
double row_statistic(struct row *row, const struct statistic *statistic);
/* The same by a name that is known to be right, as in row_value(row, "median"). */
double row_value(struct row *row, const char *name);
/* What the double `value` of a sum, self time, number of items or member's sum leaves out; else 0. */
double row_remainder(const struct row *row, enum statistic_kind kind, double value);
/* The statistic that the metric declares to stand for a run. */
struct statistic metric_figure(const struct metric *metric);

/* Of the runs' figures. Unless the view asks for figures or has `keep_figures`, it may take all runs for one. */
struct figure_range {
    double least, median, most;
};
struct figure_range row_figures(struct row *row);

bool row_is_estimated(const struct row *row, const struct statistic *statistic);
bool row_is_counter(const struct row *row);
/* Under --across, the member with the largest sum; else NULL. */
const struct row_member *row_largest(const struct row *row);
/* The one with the most work or, where higher is better, the least. NULL if that is one who did nothing. */
const struct row_member *row_slowest(const struct row *row);

/* That of the nearest state at or above it. */
enum category path_category(const struct path *path);

/* True if all of `text` is a finite number. */
bool label_number(const char *text, double *number);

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
