/* Amounts that are added to paths, and then become series with the sums of all that lies within each. */
#ifndef STINT_STACKS_PATH_SUMS_H
#define STINT_STACKS_PATH_SUMS_H

#include "stacks/weights.h"

/* All zeros is empty. Failures go to the walk's status. */
struct path_sums {
    ARRAY(struct path_sum) sums; /* by path index */
    ARRAY(const struct path *) used;
};

struct series_target {
    const struct label_set *labels;
    const struct metric *metric;  /* need not be the profile's own */
    const struct weight_fit *fit; /* NULL if the amounts are exact */
    bool is_pooled;
};

/* A NULL path is taken for a want of memory. */
void path_sums_add(struct path_sums *sums, struct walk *walk, const struct path *path, double amount, double variance);
/* Makes the series, and starts afresh. */
void path_sums_flush(struct path_sums *sums, struct walk *walk, const struct series_target *target);
void path_sums_free(struct path_sums *sums);

#endif
