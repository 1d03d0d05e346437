/* The result of comparing two sides, as every view of it reads it. A figure that is not known is NaN. */
#ifndef STINT_COMPARE_COMPARISON_H
#define STINT_COMPARE_COMPARISON_H

#include "profile/profile.h"
#include "query/disturbance.h"
#include "query/inference/change.h"

#include <math.h>

enum side { SIDE_OLD, SIDE_NEW, SIDE_COUNT };

enum comparison_row_kind {
    COMPARISON_SERIES,
    COMPARISON_TOTAL,   /* of whole runs where the rows are their parts; else the sum of the rows that succeeded on both
                           sides */
    COMPARISON_GEOMEAN, /* of the changes of those rows; it has no `old` and `new` */
};

struct comparison_row {
    enum comparison_row_kind kind;
    const struct label_set *labels; /* never NULL */
    const struct path *path;        /* "total" and "geomean" for those kinds */
    const struct metric *metric;
    double old, new;          /* in the metric's unit */
    double change, low, high; /* fractions: 0.02 is 2% more. The interval is that of 95%, for this row alone */
    enum verdict verdict;     /* `slower` means worse, also where higher is better */
    size_t runs[SIDE_COUNT];
    size_t only_in; /* 0, or how many runs have an added or removed row that others lack; its figure is then the mean of
                       all */
    bool outside_total; /* it overlaps other rows, as a command does its zones */
    bool is_command;    /* it measures a whole run */
    bool plain;         /* the verdict rests on the change alone, by --fail-above */
    bool rounded;       /* the interval is as wide as it is because the figures were printed with few digits */
    bool at_floor;      /* both figures may be the size of whatever started the command, so their change says nothing */
    bool disturbed;     /* waiting for a CPU explains its change, or hides one */
    bool incomplete;    /* a program is missing from it on some side, so its change says nothing */
    bool unjudged;      /* its change may be chance of sampling, or another row's time, so it says nothing */
    bool is_minor;      /* it is sampled, and its change is too small or too unsure for the first sentence */
    bool derived;       /* it follows from the main metric, and nobody asked for it */
    bool hidden;        /* no view shows it */
    bool gates;         /* `slower` here makes the exit status 1 */
};

struct comparison {
    ARRAY(struct comparison_row) rows; /* a parent before its children; totals and geometric means last */
    const char *names[SIDE_COUNT];     /* the commands or the files */
    double threshold;                  /* a fraction */
    bool paired;
    double unexplained; /* 0, or the fraction by which saved runs got longer where no row explains it */
    const char *caveat; /* NULL, or a clause on what a warning finds worse although no verdict does */
    struct disturbance disturbances[SIDE_COUNT]; /* of saved results */
    const char *headline;                        /* one sentence: what got slower, by how much, and where */
    const struct comparison_row *named;          /* the first row that it names; or NULL */
    struct profile profile; /* owns the rows' labels, paths and metrics; its notes and runs are both sides' */
};

/* Its change, with the sign that makes worse positive. */
static inline double comparison_row_worsening(const struct comparison_row *row) {
    return row->metric->better == BETTER_HIGHER ? -row->change : row->change;
}

/* The same for the better end of its interval. */
static inline double comparison_row_least_worsening(const struct comparison_row *row) {
    return row->metric->better == BETTER_HIGHER ? -row->high : row->low;
}

/* Its worsening as a logarithm, so that a doubled time and a halved rate are equal. */
static inline double comparison_row_loss(const struct comparison_row *row) {
    return row->metric->better == BETTER_HIGHER ? -log1p(row->change) : log1p(row->change);
}

/* Whether people see all the digits of one of its figures, since one more matters. */
static inline bool comparison_figure_is_count(const struct comparison_row *row, double figure) {
    return row->metric->exact && figure >= 0 && figure < 0x1p63 &&
           (figure >= 100 || fabs(figure - round(figure)) < 1e-6);
}

static inline bool comparison_row_has_moved(const struct comparison_row *row) {
    return row->verdict == VERDICT_SLOWER || row->verdict == VERDICT_FASTER;
}

#endif
