/* From the weights in a tree to estimates that add up to what the thread's clocks say. */
#ifndef STINT_STACKS_WEIGHTS_H
#define STINT_STACKS_WEIGHTS_H

#include "snapshot/snapshot.h"
#include "stacks/tree_copy.h"

/* Leaves in each node only what is new since the history's previous use. `epoch` changes when the tree is emptied. */
void weights_keep_only_change(struct tree_copy *copy, struct snapshot_history *history, uint64_t epoch);
/* The same for one total, which is known by its address. With no history it gives the total. */
double weights_change_of_total(struct walk *walk, struct snapshot_history *history, const void *key, uint64_t epoch,
                               double total);

/* In standard deviations. */
#define MOST_BY_CHANCE 3.0

struct weight_fit {
    double unsampled_ns;
    double variance; /* of all nodes together if their sum is now exact; else infinite */
};

extern const struct weight_fit weights_unfitted;

/*
 * Corrects the weights so that they add up to `total_ns`, each in proportion to its variance. If too much is missing
 * for chance, it has escaped the sampler, and the weights stay.
 */
struct weight_fit weights_fit(struct tree_copy *copy, double total_ns, double period_ns, bool is_on_cpu);

/* The variance of some nodes' sum after the fit, given what it was before. */
static inline double weights_fitted_variance(const struct weight_fit *fit, double variance) {
    return variance < fit->variance ? variance * (1 - variance / fit->variance) : 0;
}

#endif
