/* What the files of --model share. */
#ifndef STINT_QUERY_INFERENCE_GROWTH_H
#define STINT_QUERY_INFERENCE_GROWTH_H

#include "query/inference/relation.h"

/* The rows that differ only in their size. */
struct curve {
    struct growth growth;           /* first, so that the address in a relation is also the curve's */
    const struct label_set *others; /* their labels without the size */
    double least_size;
    double last;             /* the point at the largest size, which is a trimmed mean */
    double self;             /* as predicted; NaN if it has no law or no share */
    struct prediction parts; /* the sum of those of the curves directly within it */
    double last_parts;
    const struct curve *heaviest; /* the curve within it that has the highest prediction; or NULL */
    bool hides_shares;            /* no law explains its self time, so any row may lead */
    bool is_unbounded;            /* it or one of its parts rises by no law */
    bool is_outgrown;             /* by those, so that its prediction is theirs */
};

/*
 * Finds the predicted shares, and makes wholes agree with their parts. The curves have the same other labels, and are
 * in order of their metrics and then of their paths. Returns 0 or -ENOMEM.
 */
int curves_relate_parts(struct table *table, struct curve *curves, size_t count);

#endif
