/* What is known of each row on each side: one figure from each run. */
#ifndef STINT_COMPARE_EVIDENCE_H
#define STINT_COMPARE_EVIDENCE_H

#include "compare/call_trees.h"
#include "query/summary.h"
#include "query/table.h"

/* A sample is slow above this many times the typical one. */
#define SLOW_FACTOR 1.25

struct observation {
    size_t run; /* under pairing, the number of the pair; these rise */
    double figure;
    double tail;        /* the 99th percentile of the run's samples; NaN where they are few */
    double cpu_wait_ns; /* of the whole run; 0 if unknown */
    double variance;    /* of a sampled figure, if its samples fell independently */
};

/* How the steps in which a log prints its samples move a row's figure. */
struct rounding {
    enum { ROUNDING_NONE, ROUNDING_SAMPLE, ROUNDING_MEAN, ROUNDING_SUM } effect;
    ARRAY(double) samples; /* each run's least and most */
    double printed;        /* the last place that the logs had; 0 if they do not say */
    double widest_run;
    uint64_t count; /* of a run's samples */
    double step;    /* of the figure, as of the last verdicts */
};

/* The runs that lie far out, which the trimmed mean does not see. */
struct rare_runs {
    enum { RARE_NONE, RARE_SINGLE, RARE_SUSPECTED, RARE_PROVED } finding;
    size_t counts[SIDE_COUNT];
    double bound;   /* that the new side's lie beyond */
    double factor;  /* in place of a bound, where each run is held against its partner */
    bool is_hinted; /* too weakly for a finding, but more pairs may bring one */
};

/* Of the saved runs that have a row and say how long they waited for a CPU. */
struct run_waits {
    struct disturbance all;
    ARRAY(double) each;
};

/* What the stacks say of a sampled row, as of the last verdicts. */
struct function_finding {
    enum {
        FUNCTION_PLAIN,
        FUNCTION_NONE, /* the row is time that has no place in the program */
        FUNCTION_ONLY_OLD,
        FUNCTION_ONLY_NEW,
        FUNCTION_MAY_HAVE_MOVED, /* the functions above and below it explain a part of its change, and the rest is
                                    unproved */
        FUNCTION_MOVED,          /* they explain most of it */
    } kind;
    bool has_absorbed; /* its figures include the functions below it that only one side has */
};

struct evidence_row {
    const struct label_set *labels;
    const struct path *path;
    const struct metric *metric;
    ARRAY(struct observation) sides[SIDE_COUNT];
    struct run_waits waits[SIDE_COUNT];
    enum metric_role role;      /* as its source declares, since `metric` has only what a verdict shows */
    struct statistic statistic; /* which gives the figure */
    struct rounding rounding;
    double floor;          /* 0, or the figure below which it may be no more than an artefact of measuring */
    struct rare_runs rare; /* as of the last verdicts */
    struct function_finding function;
    const struct path *whole; /* the outermost name around it, unless a run is known to have all its calls */

    bool gates, outside_total, derived;
    bool may_gate, is_hidden;         /* see functions.h */
    const char *programs[SIDE_COUNT]; /* of a benchmark, where they are known */
    bool is_command;                  /* it measures a whole run */
    bool is_batch;                    /* it measures one iteration of a benchmark */
    bool names_threads;               /* a label says that it ran on several */
    bool is_inner_point;              /* of a slope; there are many, so it is shown only where it gates */
    bool needs_lives;        /* its figure joins threads or intervals, which it cannot in a file that lacks lifetimes */
    bool has_threads;        /* some run has it on several */
    double sums[SIDE_COUNT]; /* of all threads and runs */
    bool is_plain_number;    /* its metric is called a time only for want of a name */

    bool are_parts; /* it and the rows beside it make up a run, as zones do and a suite's tests do not */
    uint64_t least_samples[SIDE_COUNT],
        most_samples[SIDE_COUNT]; /* in a run, where their number says how much work it did */
    bool adds_up;                 /* the figure is all the time of a run, so a total of such rows means something */
    bool is_summed;               /* the total of a run holds it, whatever the figure */
    bool is_typical;              /* the figure is that of one among many calls, which one stall cannot move far */
    bool looks_worse;             /* as of the last verdicts: a rate that may have lost enough to gate */
    bool settled;                 /* more runs would add nothing */
    /* Over all runs, where the sides trade samples. */
    struct slow_samples {
        size_t all, slow;
    } traded[SIDE_COUNT];
    size_t index; /* in evidence.rows */
};

typedef ARRAY(struct evidence_row *) evidence_rows;

struct evidence_settings {
    const struct view *view;    /* chooses and pools the rows */
    struct statistic statistic; /* with an empty name, each kind of row has its own */
    text_list higher_is_better; /* names of rows and metrics */
    bool independent;           /* each sample counts as a run */
    bool trades_samples;        /* the new side has new/old for samples that were taken back to back */
};

/* All zeros but for `settings` is empty. */
struct evidence {
    struct evidence_settings settings;
    struct comparison comparison; /* its profile owns the rows' labels, paths and metrics */
    evidence_rows rows;
    evidence_rows totals; /* of all rows with one set of labels and one metric, also those that only one side has */
    size_t gating;        /* how many of the rows gate, as of the last verdicts */
    size_t uneven_rates;  /* how many rates vary on the old side by more than their time does */
    struct evidence_row lengths; /* of saved runs */
    struct evidence_row spans;   /* from the start of their first thread to the end of their last */
    struct hash_set index;
    struct call_trees stacks;
    struct profile failures[SIDE_COUNT]; /* an empty series for each thing that failed */
    struct summary summaries[SIDE_COUNT];
    const char *programs[SIDE_COUNT]; /* of the first run that names one */
    bool mixes_programs;              /* a side has the runs of several */

    text_list table_metrics; /* those of --metric, and any that they are computed from */
    text_list matched;       /* the names in options that some row or metric has */
    struct {
        uint64_t runs, unread_lines, warnings;
    } logs[SIDE_COUNT];
    struct {
        uint64_t runs, threads;
    } sampled[SIDE_COUNT];
    bool crashed; /* a recorded program did, so its rows are cut short */
};

/* The runs of one side, which may come in several profiles. It must not move between its beginning and its end. */
struct evidence_side {
    struct evidence *evidence;
    enum side side;
    struct view view;
    struct table table;
};

int evidence_side_begin(struct evidence_side *runs, struct evidence *evidence, enum side side, struct error *error);
/* Frees the profile as soon as that is safe, also on failure. */
int evidence_side_take(struct evidence_side *runs, struct profile *profile, struct error *error);
/* Adds the runs to the evidence if `status` is 0, and frees them in any case. */
int evidence_side_end(struct evidence_side *runs, int status, struct error *error);
/* Adds one run of each side. */
int evidence_add_pair(struct evidence *evidence, size_t pair, struct profile profiles[SIDE_COUNT], struct error *error);

/* Finds or makes the row; the parts may be any profile's. NULL when memory is short. */
struct evidence_row *evidence_row(struct evidence *evidence, const struct label_set *labels, const struct path *path,
                                  const struct metric *metric);
/* The same for a total. */
struct evidence_row *evidence_total(struct evidence *evidence, const struct label_set *labels,
                                    const struct metric *metric);
/* NULL if there is none. */
struct evidence_row *evidence_known_row(struct evidence *evidence, const struct label_set *labels,
                                        const struct path *path, const struct metric *metric);

/* After `judge`: the row of the same name and labels that has the main metric, or the CPU time; NULL if no other has.
 */
const struct comparison_row *evidence_main(const struct evidence *evidence, const struct evidence_row *row);
const struct comparison_row *evidence_cpu_time(const struct evidence *evidence, const struct evidence_row *row);

/* Refuses an option that chose nothing on either side. */
int evidence_check_options(const struct evidence *evidence, struct error *error);

/* Whether a row of this path and these labels, which may be any profile's, could use more runs. */
bool evidence_wants(const struct evidence *evidence, const struct path *path, const struct label_set *labels);

/* What observations call the run, which may be NULL. Under pairing that is `pair`. SIZE_MAX when memory is short. */
size_t evidence_run_number(struct evidence *evidence, const struct run *run, size_t pair);
/* A number above that of every run; 0 where each sample is a run. */
size_t evidence_run_bound(const struct evidence *evidence);

void rounding_begin(struct rounding *rounding, const struct row *row, enum statistic_kind kind);
/* False when memory is short. */
bool rounding_add_run(struct rounding *rounding, double least, double most, uint64_t count);

void evidence_free(struct evidence *evidence);

/* For messages: "parse;lex with size=64". */
void describe_row(struct text *out, const struct label_set *labels, const struct path *path);

#endif
