/* What the files that fit a law share. */
#ifndef STINT_QUERY_INFERENCE_LAW_DATA_H
#define STINT_QUERY_INFERENCE_LAW_DATA_H

#include "query/inference/law.h"

enum { LAW_MOST_LOGS = 2, LAW_LEAST_EXPONENT = -3, LAW_MOST_EXPONENT = 5, LAW_SUM_COUNT = 7 };

struct law_data {
    struct law_point *points;
    size_t count;
    double noise_freedom;
    double least_squares;       /* of any law */
    double dispersion, freedom; /* how many times the variance is that which the weights assume */
};

/* The best constant and factors for given powers. Here n^p has n in units of the largest size, which keeps it in range.
 */
struct law_trial {
    struct law law;
    double means[LAW_TERMS], mean_variance;   /* all 0 where it has no constant */
    double covariances[LAW_TERMS][LAW_TERMS]; /* of the factors */
    double squares;                           /* of weighted residuals; infinite where the law is not allowed */
};

/* A trial's value at one size. The variance is in the units of the weights. */
struct law_value {
    double value, variance, terms[LAW_TERMS];
};

struct law_value law_evaluate(const struct law_data *data, const struct law_trial *trial, double log_size);
/* Only the powers of `shape` count. */
struct law_trial law_try(const struct law_data *data, struct law shape, bool has_constant);
/* Each has a constant if one is allowed. The second tries one of the common sums of two terms. */
struct law_trial law_try_power(const struct law_data *data, double exponent, int logs);
struct law_trial law_try_sum(const struct law_data *data, size_t index);
/* The best real exponent in a range. */
struct law_trial law_search(const struct law_data *data, int logs, double least, double most);

/* Whether a + b * c^n fits clearly better than the best law, whose squares are given. */
bool law_loses_to_exponential(const struct law_data *data, double squares);
/* Whether it is far off any of the last `count` points. */
bool law_contradicts(const struct law_data *data, const struct law *law, size_t count);
/* Whether the curve turns more than once, at the height at which it ends. */
bool law_zigzags(const struct law_data *data);

/* Widens the prediction's interval, and says whether the exponent is in doubt. `target` may be 0. */
bool law_explore(struct prediction *predicted, const struct law_data *data, const struct law *chosen, double target);

#endif
