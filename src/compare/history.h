/* The result of comparing the commits of a range, as every view of it reads it. */
#ifndef STINT_COMPARE_HISTORY_H
#define STINT_COMPARE_HISTORY_H

#include "compare/comparison.h"

struct commit {
    const char *id, *short_id, *subject;
    const char *failure; /* NULL, or why it is skipped */
    bool is_measured;
};

typedef ARRAY(struct commit) commit_list;

/* What paired runs of two commits gave. */
struct history_span {
    size_t old, new;                   /* in history.commits */
    double risk;                       /* of a confirmation, as in struct stopping; 0 for a comparison that searches */
    ARRAY(struct comparison_row) rows; /* those that gate, in the order of history_order_rows */
    ARRAY(const char *) warnings;
    bool is_suspect; /* a longer span has moved, and this one may hold the cause */
};

/* A confirmed change of one row. Any commits between the two were skipped, unless it is gradual. */
struct history_change {
    size_t old, new;
    const struct comparison_row *row;
    bool is_gradual; /* no single commit between them could be confirmed */
};

struct history_row {
    const struct comparison_row *row; /* from any span, for its labels, path and metric */
    double *levels;                   /* its figure at each commit, or NaN */
};

struct history {
    commit_list commits; /* the oldest first; each is the first parent of the next */
    double threshold;
    ARRAY(struct history_span *) spans;   /* all comparisons, which the profile's pool holds */
    ARRAY(struct history_span *) path;    /* the shortest of them, end to end from the oldest to the newest commit */
    const struct history_span *whole;     /* of the two ends of that path; NULL if it is empty */
    ARRAY(struct history_change) changes; /* in the order of their commits */
    ARRAY(struct history_row) rows;
    const char *headline, *tally;
    struct profile profile; /* owns the rows' labels, paths and metrics, and has the notes */
};

/* For qsort, of two struct comparison_row of one history. 0 means that they are the same row. */
static inline int history_order_rows(const void *left_address, const void *right_address) {
    const struct comparison_row *left = left_address, *right = right_address;
    return left->kind != right->kind       ? order_of(left->kind, right->kind)
           : left->labels != right->labels ? order_of(left->labels->index, right->labels->index)
           : left->path != right->path     ? order_of(left->path->index, right->path->index)
                                           : order_of(left->metric->index, right->metric->index);
}

/* The commit, or as in git the range OLD..NEW where it may be any of several. */
static inline void history_write_commits(struct text *out, const struct history *history,
                                         const struct history_change *change) {
    if (change->old + 1 < change->new)
        text_printf(out, "%s..", history->commits.items[change->old].short_id);
    text_add(out, history->commits.items[change->new].short_id);
}

/* The last commit of a range is no more to blame than the others. */
static inline const char *history_subject(const struct history *history, const struct history_change *change) {
    return change->is_gradual              ? "(gradual)"
           : change->old + 1 < change->new ? "(one of these commits)"
                                           : history->commits.items[change->new].subject;
}

#endif
