#include "query/inference/change.h"

#include <math.h>

static double change_least(const double *values, size_t count) {
    double least = INFINITY;
    for (size_t i = 0; i < count; i++)
        least = fmin(least, values[i]);
    return least;
}

/* Puts the values on the change's scale, around the first one, which it returns. So a lone value comes back exact. */
static double change_rescale(double *values, size_t count, bool logarithmic) {
    double origin = count ? values[0] : NAN;
    for (size_t i = 0; i < count; i++)
        values[i] = logarithmic ? log(values[i] / origin) : values[i] - origin;
    return origin;
}

static double change_unscale(double origin, double centre, bool logarithmic) {
    return logarithmic ? origin * exp(centre) : origin + centre;
}

/* Makes the values fractions of their mean, which it returns. */
static double change_normalise(double *values, size_t count) {
    double mean = 0;
    for (size_t i = 0; i < count; i++)
        mean += (values[i] - mean) / (double)(i + 1);
    for (size_t i = 0; i < count; i++)
        values[i] /= mean;
    return mean;
}

static bool change_has_mean(const double *values, size_t count) {
    bool is_positive = false;
    for (size_t i = 0; i < count; i++)
        is_positive |= values[i] > 0;
    return is_positive && change_least(values, count) >= 0;
}

/* The ratio of plain means. Its error, by the delta method, has that of the old mean too, which may rest on few
 * samples. */
static struct change change_of_means(double *old, size_t old_count, double *new, size_t new_count, bool paired) {
    struct change change = {.logarithmic = true, .is_never_negative = true};
    change.old = change_normalise(old, old_count);
    change.new = change_normalise(new, new_count);
    for (size_t i = 0; paired && i < new_count; i++)
        new[i] -= old[i];
    struct estimate after = estimate_mean(new, new_count);
    change.estimate = paired ? after : estimate_difference(estimate_mean(old, old_count), after);
    change.estimate.centre = log(change.new / change.old);
    return change;
}

struct change change_between(double *old, size_t old_count, double *new, size_t new_count,
                             struct change_method method) {
    if (method.plain && change_has_mean(old, old_count) && change_has_mean(new, new_count))
        return change_of_means(old, old_count, new, new_count, method.paired);
    double least = fmin(change_least(old, old_count), change_least(new, new_count));
    bool paired = method.paired, logarithmic = least > 0 && !method.plain;
    struct estimate (*estimate_of)(double *, size_t) = method.plain ? estimate_mean : estimate_one;
    double overlap = paired ? 0 : trimmed_overlap(old, old_count, new, new_count);
    double old_origin = change_rescale(old, old_count, logarithmic);
    double new_origin = change_rescale(new, new_count, logarithmic);
    for (size_t i = 0; paired && i < new_count; i++)
        new[i] -= old[i];
    struct estimate before = estimate_of(old, old_count), after = estimate_of(new, new_count);
    struct estimate estimate = paired ? after : estimate_difference(before, after);
    double old_centre = before.centre, new_centre = paired ? old_centre + after.centre : after.centre;
    struct change change = {estimate,
                            change_unscale(old_origin, old_centre, logarithmic),
                            change_unscale(new_origin, new_centre, logarithmic),
                            .overlap = overlap,
                            .logarithmic = logarithmic,
                            .is_never_negative = least >= 0};
    change.estimate.centre = logarithmic ? log(change.new / change.old) : change.new - change.old;
    rounding_widen(&change, method.step, old_count < new_count ? old_count : new_count);
    return change;
}

/* Each side may be off by up to half a step, so figures that are one step apart may be equal. */
void rounding_widen(struct change *change, double step, size_t runs) {
    const double slack = 1e-4; /* differences of floating-point times are seldom exact */
    double both_sides = step * (change->logarithmic ? hypot(1 / change->old, 1 / change->new) : M_SQRT2);
    if (!(change->estimate.error * sqrt((double)runs) < both_sides / 2))
        return;
    double lower = fmin(change->old, change->new), higher = fmax(change->old, change->new);
    double half = step / 2 * (1 + slack);
    change->estimate.bias = change->logarithmic ? log1p(half / lower) - log1p(-fmin(half / higher, 0.5)) : 2 * half;
    change->rounded = change->estimate.bias > 2 * change->estimate.error;
}

/* From a fraction to the estimate's scale. */
static double change_bound(const struct change *change, double fraction) {
    return change->logarithmic ? log1p(fmax(fraction, -1)) : fraction * fabs(change->old);
}

bool change_is_within(const struct change *change, double threshold, double risk) {
    if (change->estimate.error == 0 && change->estimate.bias == 0 && change->old == change->new)
        return true;
    return estimate_test_above(change->estimate, change_bound(change, -threshold)) < risk &&
           estimate_test_below(change->estimate, change_bound(change, threshold)) < risk;
}

double change_test(const struct change *change, const struct metric *metric, enum verdict verdict, double threshold) {
    /* An exact count has moved if it has by one. */
    threshold = metric->exact ? fmin(threshold, 0.5 / fabs(change->old)) : threshold;
    bool rises = (verdict == VERDICT_SLOWER) != (metric->better == BETTER_HIGHER);
    double chance = rises ? estimate_test_above(change->estimate, change_bound(change, threshold))
                          : estimate_test_below(change->estimate, change_bound(change, -threshold));
    return chance < change->overlap ? change->overlap : chance;
}
