/* Least squares on relative errors, for a law whose powers are given. */
#include "query/inference/law_data.h"

#include <math.h>

static bool law_has_term(const struct law_term *term) {
    return term->exponent != 0 || term->logs;
}

static void law_find_terms(const struct law_data *data, const struct law *law, double log_size, double *terms) {
    for (size_t k = 0; k < LAW_TERMS; k++) {
        const struct law_term *term = &law->terms[k];
        terms[k] = law_has_term(term) ? exp2(term->exponent * (log_size - data->points[data->count - 1].log_size)) : 0;
        for (int i = 0; i < term->logs; i++)
            terms[k] *= log_size;
    }
}

struct law_value law_evaluate(const struct law_data *data, const struct law_trial *trial, double log_size) {
    struct law_value at = {trial->law.constant, trial->mean_variance, {0}};
    law_find_terms(data, &trial->law, log_size, at.terms);
    for (size_t k = 0; k < LAW_TERMS; k++) {
        at.value += trial->law.terms[k].factor * at.terms[k];
        for (size_t m = 0; m < LAW_TERMS; m++)
            at.variance += (at.terms[k] - trial->means[k]) * (at.terms[m] - trial->means[m]) * trial->covariances[k][m];
    }
    return at;
}

/*
 * With a constant below 0, n would pass for n log n; only a plain logarithm needs one, to choose its unit. A factor
 * below 0 is for a figure that rises to a limit.
 */
static bool law_is_allowed(const struct law_data *data, const struct law *law) {
    const struct law_term *leading = &law->terms[0], *lower = &law->terms[1];
    if ((leading->logs || lower->logs) && data->points[0].size < 1)
        return false;
    if (law_has_term(lower))
        return law->constant >= 0 && leading->factor > 0 && lower->factor > 0;
    return (law->constant >= 0 || leading->exponent == 0) &&
           (leading->factor >= 0 || (leading->exponent < 0 && !leading->logs));
}

/* Leaves the terms in the points, and returns the figures' mean, or 0 without a constant. */
static double law_centre(const struct law_data *data, struct law_trial *trial, bool has_constant) {
    double weights = 0, mean = 0;
    for (struct law_point *point = data->points; point < data->points + data->count; point++) {
        law_find_terms(data, &trial->law, point->log_size, point->terms);
        weights += point->weight, mean += point->weight * point->figure.centre;
        for (size_t k = 0; k < LAW_TERMS; k++)
            trial->means[k] += point->weight * point->terms[k];
    }
    trial->mean_variance = has_constant ? 1 / weights : 0;
    for (size_t k = 0; k < LAW_TERMS; k++)
        trial->means[k] *= trial->mean_variance;
    return mean * trial->mean_variance;
}

/* A term that is absent has zeros in both. */
static void law_invert(double inverse[LAW_TERMS][LAW_TERMS], double spreads[LAW_TERMS][LAW_TERMS]) {
    double overlap = spreads[1][1] > 0 ? spreads[0][1] / spreads[1][1] : 0;
    inverse[0][0] = spreads[0][0] > 0 ? 1 / (spreads[0][0] - overlap * spreads[0][1]) : 0;
    inverse[0][1] = inverse[1][0] = -overlap * inverse[0][0];
    inverse[1][1] = spreads[1][1] > 0 ? 1 / spreads[1][1] + overlap * overlap * inverse[0][0] : 0;
}

struct law_trial law_try(const struct law_data *data, struct law shape, bool has_constant) {
    struct law_trial trial = {.law = shape};
    struct law *law = &trial.law;
    const struct law_point *end = data->points + data->count;
    double mean = law_centre(data, &trial, has_constant), spreads[LAW_TERMS][LAW_TERMS] = {{0}},
           products[LAW_TERMS] = {0};
    for (const struct law_point *point = data->points; point < end; point++)
        for (size_t k = 0; k < LAW_TERMS; k++) {
            double weighted = point->weight * (point->terms[k] - trial.means[k]);
            products[k] += weighted * (point->figure.centre - mean);
            for (size_t m = 0; m < LAW_TERMS; m++)
                spreads[k][m] += weighted * (point->terms[m] - trial.means[m]);
        }
    law_invert(trial.covariances, spreads);
    law->constant = mean;
    for (size_t k = 0; k < LAW_TERMS; k++) {
        law->terms[k].factor = trial.covariances[k][0] * products[0] + trial.covariances[k][1] * products[1];
        law->constant -= law->terms[k].factor * trial.means[k];
    }
    for (const struct law_point *point = data->points; point < end; point++) {
        double residual = point->figure.centre - law->constant - law->terms[0].factor * point->terms[0] -
                          law->terms[1].factor * point->terms[1];
        trial.squares += point->weight * residual * residual;
    }
    trial.squares = law_is_allowed(data, law) && !isnan(trial.squares) ? trial.squares : INFINITY;
    return trial;
}

static struct law_trial law_try_shape(const struct law_data *data, struct law shape) {
    struct law_trial trial = law_try(data, shape, true);
    return isinf(trial.squares) ? law_try(data, shape, false) : trial;
}

struct law_trial law_try_power(const struct law_data *data, double exponent, int logs) {
    return law_try_shape(data, law_of_power(exponent, logs));
}

/* Work that is divided while its overhead rises, and a phase that overtakes another. */
struct law_trial law_try_sum(const struct law_data *data, size_t index) {
    static const struct law sums[LAW_SUM_COUNT] = {{0, {{0, 0, 1}, {0, -1, 0}}}, {0, {{0, 1, 0}, {0, -1, 0}}},
                                                   {0, {{0, 2, 0}, {0, 1, 0}}},  {0, {{0, 2, 0}, {0, 1, 1}}},
                                                   {0, {{0, 3, 0}, {0, 1, 0}}},  {0, {{0, 3, 0}, {0, 1, 1}}},
                                                   {0, {{0, 3, 0}, {0, 2, 0}}}};
    return law_try_shape(data, sums[index]);
}

/* On a grid, and then by halving the step around the best so far. */
struct law_trial law_search(const struct law_data *data, int logs, double least, double most) {
    enum { HALVINGS = 11 };
    const double grid = 0.125;
    struct law_trial best = law_try_power(data, least, logs);
    for (int i = 1; least + i * grid <= most; i++) {
        struct law_trial trial = law_try_power(data, least + i * grid, logs);
        best = trial.squares < best.squares ? trial : best;
    }
    for (int halvings = 1; halvings <= HALVINGS; halvings++) {
        double step = ldexp(grid, -halvings), middle = best.law.terms[0].exponent;
        struct law_trial below = law_try_power(data, fmax(middle - step, least), logs);
        struct law_trial above = law_try_power(data, fmin(middle + step, most), logs);
        best = below.squares < best.squares ? below : best;
        best = above.squares < best.squares ? above : best;
    }
    return best;
}
