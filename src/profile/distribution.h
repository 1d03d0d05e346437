/* Samples of one quantity. Merging gives the same result in any order. A statistic with no data is NaN. */
#ifndef STINT_PROFILE_DISTRIBUTION_H
#define STINT_PROFILE_DISTRIBUTION_H

#include "base/memory.h"
#include "profile/wide.h"

#include <stdint.h>

/* Half the width of a 95% interval, in standard deviations. */
#define NORMAL_95 1.959963984540054

/* A series keeps so many of its slowest calls. Those of a zone last longer than the second. */
enum { SLOW_CALL_LIMIT = 16, SLOW_CALL_US = 10 };

struct moments {
    uint64_t count;
    struct wide sum, squares;
};

void moments_add(struct moments *moments, double value, uint64_t times);
void moments_merge(struct moments *into, const struct moments *from);
struct moments moments_without(const struct moments *whole, const struct moments *part);
double moments_mean(const struct moments *moments);
double moments_sd(const struct moments *moments);

struct tally {
    double value;
    uint64_t count;
};

typedef void tally_visitor(void *context, const struct tally *tallies, size_t count);

/* Tallies that a source keeps outside memory. They stay readable until its profile is freed. */
struct stored_tallies {
    /* Shows them all, in any order; a value may recur. Returns 0 or a negative errno. */
    int (*visit)(const struct stored_tallies *stored, tally_visitor *visitor, void *context);
    /* Calls `job` on the source's threads, at most `most` at once. NULL unless visits may overlap. */
    void (*run_threads)(const struct stored_tallies *stored, void (*job)(void *context), void *context, size_t most);
};

struct stored_list {
    size_t count; /* never 0 */
    const struct stored_tallies *items[];
};

/* What a distribution does not know exactly. A merge has the flags of both sides. */
enum {
    ESTIMATED_QUANTILES = 1, /* the tallies lie on the grid */
    ESTIMATED_EXTREMES = 2,  /* min and max come from the grid too */
    ESTIMATED_SUM = 4,       /* a share of the calls was timed: only the count is exact, and min and max are unknown */
    TOTALS_ONLY = 8,         /* a counter: count, sum and mean, and no tallies */
};

/* Each call's time without its children. */
struct self_times {
    struct moments moments; /* they are known only where this counts all the calls */
    double min, max;
    double variance; /* of the sum without the children, where that is an estimate from samples */
};

/* All zeros is an empty one. The tallies' counts, stored ones included, add up to moments.count. */
struct distribution {
    struct moments moments;
    double min, max;     /* where moments.count is not 0 */
    double sum_variance; /* of the estimate, under ESTIMATED_SUM */
    unsigned flags;
    uint32_t settled;            /* so many leading tallies are sorted and distinct */
    ARRAY(struct tally) tallies; /* fewer than 2^32 */
    /* These two are NULL in most, which keeps a large profile small. */
    struct stored_list *stored;
    struct self_times *self;
};

/* The nearest point of the grid: `value` rounded to 9 significant bits, which moves it by under 0.2%. */
double grid_round(double value);

/* Each returns 0 or a negative errno. Memory grows with the number of distinct values. */
int distribution_add(struct distribution *distribution, double value, uint64_t times);
/* For a source that sets the moments and the extremes itself. */
int distribution_add_tally(struct distribution *distribution, double value, uint64_t times);
int distribution_add_stored(struct distribution *distribution, const struct stored_tallies *stored);
int distribution_add_self_times(struct distribution *distribution, const struct self_times *times);
int distribution_merge(struct distribution *into, const struct distribution *from);
/* Makes all the tallies in memory sorted and distinct. */
int distribution_settle(struct distribution *distribution);

/*
 * Fills `into`, which is empty, with the sorted and distinct tallies of `from`, stored ones too. Over `limit` of them
 * move to the grid, and `into` gets ESTIMATED_QUANTILES.
 */
int distribution_condense(struct distribution *into, const struct distribution *from, size_t limit);

/* Shows every tally, stored ones too, in any order. */
int distribution_visit(const struct distribution *distribution, tally_visitor *visitor, void *context);
/* The samples at `count` ranks; 0 is the smallest. Stored tallies are read a few times, in bounded memory. */
int distribution_select(struct distribution *distribution, const uint64_t *ranks, size_t count, double *values);
/* R's type 7, for `count` fractions from 0 to 1. */
int distribution_quantiles(struct distribution *distribution, const double *fractions, size_t count, double *values);

/*
 * NULL, or what is wrong with a settled one that has no stored tallies. Where the tallies are the samples themselves,
 * they give every other figure, and so betray damage to either.
 */
const char *distribution_contradiction(const struct distribution *distribution);

void distribution_free(struct distribution *distribution);

#endif
