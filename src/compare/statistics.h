/* Robust estimates of a difference, and the tests on them. */
#ifndef STINT_COMPARE_STATISTICS_H
#define STINT_COMPARE_STATISTICS_H

#include <stdbool.h>
#include <stddef.h>

/* The chance that Student's t is above `t`, and the t above which it is with a chance of at most a half. */
double student_tail(double t, double freedom);
double student_critical(double tail, double freedom);

/* Fisher's exact test: the chance that `hits` or more of the `marked` among `all` fall among the `drawn`. */
double hypergeometric_tail(size_t hits, size_t marked, size_t drawn, size_t all);

/* Replaces p-values, sorted or not, by Holm's. A NaN is no test and stays. Returns 0 or -ENOMEM. */
int holm_adjust(double *chances, size_t count);

/* (centre - truth) / error follows Student's t. With too few values, `error` is NaN. */
struct estimate {
    double centre, error, freedom;
    double bias; /* how far the centre may be off besides, which more values do not lessen */
};

/* The mean without the lowest and the highest fifth. These sort their values. */
double trimmed_mean(double *values, size_t count);
/* The trimmed mean, with the error of Tukey and McLaughlin. */
struct estimate estimate_one(double *values, size_t count);
/* The plain mean, with Student's error. */
struct estimate estimate_mean(double *values, size_t count);
/* Of independent estimates, with Welch's error, which for trimmed means is Yuen's. */
struct estimate estimate_difference(struct estimate before, struct estimate after);

/*
 * Trimming may remove the very runs which show that both sides can take both of two levels. Where it cuts and the
 * sides overlap, this is the one-sided p-value of Mann and Whitney's test; else 0. It sorts the values.
 */
double trimmed_overlap(double *old, size_t old_count, double *new, size_t new_count);

/* Half the width of the interval that leaves the chance `tail` beyond each end. */
double estimate_margin(struct estimate estimate, double tail);
/* One-sided p-values, small when the truth is above or below `bound`. */
double estimate_test_above(struct estimate estimate, double bound);
double estimate_test_below(struct estimate estimate, double bound);

#endif
