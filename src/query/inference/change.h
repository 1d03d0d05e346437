/* The change from one set of runs' figures to another, and the tests that make a verdict of it. */
#ifndef STINT_QUERY_INFERENCE_CHANGE_H
#define STINT_QUERY_INFERENCE_CHANGE_H

#include "profile/metric.h"
#include "query/inference/estimate.h"

enum verdict { VERDICT_UNCLEAR, VERDICT_SAME, VERDICT_SLOWER, VERDICT_FASTER, VERDICT_ADDED, VERDICT_REMOVED };

static inline const char *verdict_name(enum verdict verdict) {
    static const char *const names[] = {"unclear", "same", "slower", "faster", "added", "removed"};
    return names[verdict];
}

/* An estimate of a logarithm of new/old or, where not all figures are above 0, of new - old. */
struct change {
    struct estimate estimate;
    double old, new;
    double overlap; /* of unpaired runs, as from trimmed_overlap */
    bool logarithmic, is_never_negative;
    bool at_floor;
    bool rounded; /* most of the error is that of rounding */
};

struct change_method {
    bool paired;
    bool plain;  /* means, with no trimming and no logarithms */
    double step; /* in which the figures were printed, or 0 */
};

/* It overwrites the figures. */
struct change change_between(double *old, size_t old_count, double *new, size_t new_count, struct change_method method);
/* Adds the step to the interval of a change with little spread. */
void rounding_widen(struct change *change, double step, size_t runs);

/* Whether it is surely smaller than the threshold, which is a fraction. */
bool change_is_within(const struct change *change, double threshold, double risk);
/* The chance of so clear a move to `verdict` if the figure had moved by just the threshold. */
double change_test(const struct change *change, const struct metric *metric, enum verdict verdict, double threshold);

#endif
