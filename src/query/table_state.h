/* What the files that build a table share. */
#ifndef STINT_QUERY_TABLE_STATE_H
#define STINT_QUERY_TABLE_STATE_H

#include "query/disturbance.h"
#include "query/summary.h"
#include "query/table.h"
#include "query/work.h"

#include <regex.h>

/* One set of the labels that the view keeps apart. */
struct table_group {
    const struct label_set *labels;
    const char *file; /* the first that fed it, for warnings */
    bool more_files;
    size_t most_series;    /* that one label set has fed it */
    uint32_t idle_threads; /* see idle.c */
    uint32_t rank;         /* its place in the table */
    struct row_node *totals;
    struct table_sum *first_sum; /* the others are in sum_index */
};

/* What the rows of one group and metric add up to. */
struct table_sum {
    const struct label_set *labels;
    const struct metric *metric;

    struct wide whole;             /* the base of shares */
    size_t parts;                  /* of a sum over all groups */
    struct thread_sums *threads;   /* of `whole`, under view.keep_figures; else NULL */
    struct wide all_runs, one_run; /* under --across, the rows' self times before and after they were cut to one run */
    struct row *total;             /* under --total, of the chosen rows and all below them */
    struct moments later;          /* the total's later passes */
    bool lacks_passes;
};

struct table_state {
    regex_t filter;
    bool has_filter, has_states, has_samples, has_callee;
    ARRAY(uint8_t) filter_answers; /* by path index: 0 for not asked yet, else 1 + matches */
    ARRAY(struct row *) rows;
    ARRAY(struct row_node *) nodes;
    ARRAY(struct row_node *) first_nodes;         /* by path index; NULL for none yet. The others are in node_index */
    ARRAY(struct table_group *) groups;           /* in the table's order once it is finished */
    ARRAY(struct table_group *) groups_by_labels; /* by index; NULL where the labels are no group's */
    ARRAY(struct table_sum *) sums;
    struct hash_set row_index, node_index, sum_index, stray_calls;
    struct hash_set jobs, joined_threads; /* see jobs.c */
    struct hash_set idle;                 /* see idle.c */
    struct hash_set team_index;           /* see teams.c */
    ARRAY(struct team *) teams;
    ARRAY(struct table_member *) members;
    struct summary summary;
    struct disturbance disturbance;
    text_list seen_labels;
    const char *speedup_base;        /* in words; NULL if no row has it */
    ARRAY(struct row *) other_sizes; /* the rows that --model took out of `rows` */
    struct row_node *grand_totals;   /* over all groups */
    uint64_t run_count, thread_count;
    ARRAY(struct profile) kept;
    struct profile first;  /* the first that was taken, if the table borrows from it */
    struct profile lines;  /* the sums of source lines, for hot_spots.c */
    struct profile wholes; /* see wholes.c */
};

/* Each returns 0 or -ENOMEM. The second gives a counter's row all the calls that the first has counted, for all runs
 * under the number 0 and for each under its own. */
int table_count_calls(struct table *table, const struct label_set *labels, const struct path *path, uint64_t run,
                      uint64_t count);
int table_complete_counter(struct table *table, struct row *row);

/* Each finds or makes one, and gives NULL when memory is short. */
struct row *table_row(struct table *table, const struct label_set *labels, const struct path *path,
                      const struct metric *metric);
struct table_group *table_group(struct table *table, const struct label_set *labels);
struct table_sum *table_sum(struct table *table, const struct label_set *labels, const struct metric *metric);
/* NULL if there is none. */
struct row_node *table_find_node(const struct table *table, const struct label_set *labels, const struct path *path);

bool table_filter_accepts(struct table *table, const struct path *path, struct text *scratch);

/* Whether the table may point into a profile instead of copying its paths and measures. */
enum table_loan { LOAN_NONE, LOAN_IF_WORTH_KEEPING, LOAN_FREE };

/* Sets `*borrowed` if it does. */
int table_add_on_loan(struct table *table, const struct profile *profile, enum table_loan loan, bool *borrowed,
                      struct error *error);

/* Fills the empty `into` with who calls `name`. Returns 0 or a negative errno. */
int callers_invert(struct profile *into, const struct profile *from, const char *name);

/* How much of a series' sum its row already has from outer calls. */
struct recursion {
    double inside; /* a fraction of the sum */
    double error;  /* the most by which the rest may be wrong */
};

/* Where a series goes, and what it counts for there. */
struct row_feed {
    struct measures *measures;
    const struct table_member *member; /* under --across */
    const struct table_thread *thread;
    struct recursion recursion;
    double chain;    /* under `is_pooled` */
    double not_work; /* as a fraction of the sum; see struct thread_sum */
    struct crew_place place;
    bool is_lent; /* the measures last as long as the table */
    bool in_total, failed, has_estimated_child, is_pooled;
};

/* What it adds to its row's sum. */
struct wide row_feed_sum(const struct row_feed *feed);
/* The outermost call of a recursion then brings all of its time into the interval in which it ends. */
bool series_is_of_calls_in_interval(const struct series *series, const struct run *run);
bool measures_have_sum(const struct measures *measures);
/* The second also leaves out the cost of measuring. */
struct wide measures_outside_children(const struct measures *measures);
struct wide measures_self(const struct measures *measures);
/* NULL when memory is short. It has no measures until it is fed, or owns them. */
struct row *row_make(struct pool *pool, const struct label_set *labels, const struct path *path,
                     const struct metric *metric);
/* Each returns 0 or a negative errno. */
int measures_scale(struct measures *scaled, const struct measures *measures, double factor);
/* These two give the row measures, and parts, that it may change. */
int row_own_measures(struct row *row, struct pool *pool);
int row_own_parts(struct row *row, struct pool *pool);
int row_feed(struct row *row, const struct row_feed *feed, bool across, struct pool *pool);
int row_close(struct table *table, struct row *row);
void row_free(struct row *row);
bool row_has_samples(const struct row *row);
/* The part of row_statistics that sets the quantiles and the spread. */
int row_quantiles(struct row *row, const struct statistic *statistics, size_t count, double *values);
/* Whether it is one thread's part of one run, and so has no sums of threads of its own. */
bool row_is_undivided(const struct row *row);

struct thread_sum {
    const struct table_thread *thread;
    double sum, chain; /* they differ for pooled threads, of which only `chain` is known to be sequential */
    double not_work;   /* the part of `sum` that lay in waiting, communication and overhead further down */
    uint64_t leads;    /* see struct crew_place */
};

/* Each returns 0 or -ENOMEM. */
int thread_sums_add(struct thread_sums *sums, struct thread_sum part);
int thread_sums_close(struct thread_sums *sums);
void thread_sums_free(struct thread_sums *sums);

/* How a member took part in a path, or with a NULL path in the whole run. Pooled threads are no members. */
enum presence { PRESENT_POOLED, PRESENT_BELOW = 1, PRESENT_ITSELF = 2 };

/* For --across thread, pid and rank. The first returns 0 or -ENOMEM, and the second must follow the last of those. */
int teams_note_presence(struct table *table, const struct label_set *labels, const struct path *path,
                        const struct table_member *member, enum presence presence);
void teams_settle(struct table *table);
/*
 * Those who could have had a part in the row and had none. The members are all that it has in one run. Where pooled
 * threads could have had one too, their number is not known, and the row is marked as lacking members.
 */
uint64_t teams_count_idle(const struct table *table, struct row *row, const struct row_member *members, size_t count);
void teams_free(struct table_state *state);

/* Gives the rows their time in idle threads, once all profiles are in. */
void idle_settle(struct table *table);

/* For --across. NULL when memory is short. */
const struct table_member *table_add_member(struct table *table, const struct label_set *labels, uint64_t run);
/* Each returns 0 or -ENOMEM. The first must come before any row is closed. */
int table_order_members(struct table *table);
int members_add(struct row *row, const struct row_feed *feed);
int members_close(struct table *table, struct row *row);
/* Whether the label names those who take part in a run: threads, processes or ranks. */
bool label_names_participants(const char *label);

/* The steps of table_finish. Each returns 0 or -ENOMEM. */
int table_order_groups(struct table *table);
int table_add_totals(struct table *table);
int table_order_rows(struct table *table);

/* For builds with STINT_CHECKS: aborts unless the finished table's nodes and paths form trees. */
void table_assert_invariants(const struct table *table);

/* Sorts the rows by metric, and lists them under their nodes. */
void table_link_rows(struct row **rows, size_t count);

#endif
