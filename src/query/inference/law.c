/* Choosing a law: it has the least error of cross-validation, plus a cost for being complex. */
#include "query/inference/law_data.h"

#include <math.h>

/* However well its runs agree, a real program is off any law by about this much, through caches and the like. */
static const double LAW_LEAST_NOISE = 0.02;
/* Without repeats the noise is taken to be that, as if from so many degrees of freedom. */
static const double LAW_ASSUMED_FREEDOM = 4;
/* No law fits if the best misses the points by this fraction, and if noise would do that with only this chance. */
static const double LAW_MOST_MISFIT = 0.05, LAW_MISFIT_CHANCE = 0.01;

static double law_term_at(const struct law_term *term, double size) {
    return term->factor * pow(size, term->exponent) * pow(log2(size), term->logs);
}

double law_at(const struct law *law, double size) {
    return law->constant + law_term_at(&law->terms[0], size) + law_term_at(&law->terms[1], size);
}

/* A few runs say little of their own noise, so each size's relative variance is drawn towards that of all sizes. */
static void law_weigh(struct law_data *data) {
    const double pull = 8; /* in degrees of freedom */
    struct law_point *points = data->points, *end = points + data->count;
    double freedom = 0, squares = 0;
    for (const struct law_point *point = points; point < end; point++)
        if (point->runs > 1) {
            freedom += point->figure.freedom;
            squares += point->figure.freedom * (double)point->runs * pow(point->figure.error / point->figure.centre, 2);
        }
    double of_one_run = freedom > 0 ? squares / freedom : 0;
    data->noise_freedom = freedom > 0 ? freedom : LAW_ASSUMED_FREEDOM;
    for (struct law_point *point = points; point < end; point++) {
        const struct estimate *figure = &point->figure;
        double variance = of_one_run / (double)point->runs;
        if (point->runs > 1)
            variance =
                (pull * variance + figure->freedom * pow(figure->error / figure->centre, 2)) / (pull + figure->freedom);
        variance = fmax(variance, LAW_LEAST_NOISE * LAW_LEAST_NOISE) + point->unseen_variance / pow(figure->centre, 2);
        point->weight = 1 / (variance * figure->centre * figure->centre);
        point->log_size = log2(point->size);
    }
}

/* Sets the dispersion: where even the best law misses the points by more than their noise, that is taken for noise. */
static bool law_can_fit(struct law_data *data) {
    law_weigh(data);
    struct law_trial best = law_try_power(data, 0, 0);
    for (int i = 0; i <= LAW_MOST_LOGS + LAW_SUM_COUNT; i++) {
        struct law_trial trial = i < LAW_SUM_COUNT
                                     ? law_try_sum(data, (size_t)i)
                                     : law_search(data, i - LAW_SUM_COUNT, LAW_LEAST_EXPONENT, LAW_MOST_EXPONENT);
        best = trial.squares < best.squares ? trial : best;
    }
    double spare = (double)(data->count - (LAW_LEAST_POINTS - 1)), misfit = 0;
    data->least_squares = best.squares;
    data->dispersion = fmax(best.squares / spare, 1);
    data->freedom = spare + data->noise_freedom / (data->dispersion * data->dispersion);
    for (const struct law_point *point = data->points; point < data->points + data->count; point++)
        misfit += pow(1 - law_evaluate(data, &best, point->log_size).value / point->figure.centre, 2);
    return misfit / spare <= LAW_MOST_MISFIT * LAW_MOST_MISFIT ||
           variance_ratio_tail(data->dispersion, spare, data->noise_freedom) >= LAW_MISFIT_CHANCE;
}

/*
 * The squared error with which each run is predicted from all other runs. Leaving one out of a linear fit divides its
 * residual by 1 less its leverage, so nothing is fitted again. A size with one run may have nearly all the leverage.
 */
static double law_cross_validate(const struct law_data *data, const struct law_trial *trial) {
    const double most_leverage = 0.5;
    double error = 0;
    for (const struct law_point *point = data->points; point < data->points + data->count; point++) {
        struct law_value at = law_evaluate(data, trial, point->log_size);
        double runs = (double)point->runs, residual = point->figure.centre - at.value;
        double rest = 1 - fmin(point->weight * at.variance / runs, most_leverage);
        error += (runs - 1 + point->weight * residual * residual / data->dispersion) / (rest * rest);
    }
    return error;
}

/* By how much it must predict better than a constant. A difference of 4 is about what 95% confidence takes. */
static double law_cost(const struct law *law) {
    const struct law_term *term = &law->terms[0];
    double p = term->exponent;
    if (law_is_sum(law))
        return 13;
    if (p == 0 && !term->logs)
        return 0;
    double of_power = p == round(p) && p >= -1 && p <= 3 ? 0 : 2 * p == round(2 * p) ? 3 : 8;
    double of_logs = term->logs * (p == 0 || p == 1 ? 2.0 : 3.0);
    return 4 + of_power + of_logs + (term->factor < 0 ? 4 : 0);
}

struct law_choice {
    struct law law;
    double score;
};

static void law_consider(struct law_choice *choice, const struct law_data *data, struct law shape) {
    for (int has_constant = 0; has_constant <= 1; has_constant++) {
        struct law_trial trial = law_try(data, shape, has_constant);
        /* Leaving runs out never lessens the error. */
        if (!(trial.squares / data->dispersion < choice->score))
            continue;
        double score = law_cross_validate(data, &trial) + law_cost(&trial.law);
        if (score < choice->score)
            *choice = (struct law_choice){trial.law, score};
    }
}

/* Among whole and half powers, the best power of two decimals, and the sums. */
static struct law law_choose(const struct law_data *data) {
    struct law_choice choice = {law_try_power(data, 0, 0).law, INFINITY};
    double best = law_search(data, 0, LAW_LEAST_EXPONENT, LAW_MOST_EXPONENT).law.terms[0].exponent;
    law_consider(&choice, data, law_of_power(round(best * 100) / 100 + 0.0, 0));
    for (int logs = 0; logs <= LAW_MOST_LOGS; logs++)
        for (int halves = 2 * LAW_LEAST_EXPONENT; halves <= 2 * LAW_MOST_EXPONENT; halves++)
            law_consider(&choice, data, law_of_power(halves / 2.0, logs));
    for (size_t i = 0; i < LAW_SUM_COUNT; i++)
        law_consider(&choice, data, law_try_sum(data, i).law);
    for (size_t k = 0; k < LAW_TERMS; k++)
        choice.law.terms[k].factor /= pow(data->points[data->count - 1].size, choice.law.terms[k].exponent);
    return choice.law;
}

/*
 * Where a curve might go instead, once it has bent. What looks like a new term may be one step, as when the data
 * outgrow a cache. A curve that its law fits only roughly may go on as its last two points do.
 */
static double law_alternative(const struct law *law, const struct law_point *last, double target) {
    const struct law_term *lower = &law->terms[1];
    if (lower->exponent > 0)
        return last->figure.centre * law_term_at(lower, target) / law_term_at(lower, last->size);
    double exponent = log2(last->figure.centre / last[-1].figure.centre) / (last->log_size - last[-1].log_size);
    return last->figure.centre * pow(target / last->size, exponent);
}

struct law_fit law_absent(enum law_quality reason) {
    return (struct law_fit){{NAN, {{NAN, NAN, 0}}}, reason, NAN, {NAN, NAN, NAN}};
}

struct law_fit law_fit(struct law_point *points, size_t count, double target) {
    enum { LARGEST_POINTS = 2 };
    struct law_fit fit = law_absent(LAW_TOO_FEW);
    if (count < LAW_LEAST_POINTS)
        return fit;
    struct law_data data = {.points = points, .count = count};
    bool fits = law_can_fit(&data);
    /* A short piece of any curve passes for a law, so these look at all of it. */
    if (law_loses_to_exponential(&data, data.least_squares) || (!fits && law_zigzags(&data)))
        return law_absent(LAW_NONE);
    while (!fits && data.count > LAW_LEAST_POINTS) {
        size_t dropped = 1 + data.count / 16;
        data.points += dropped, data.count -= dropped;
        fits = law_can_fit(&data);
    }
    fit.law = law_choose(&data);
    if (law_contradicts(&data, &fit.law, fits ? LARGEST_POINTS : data.count) ||
        (data.count < count && law_loses_to_exponential(&data, data.least_squares)))
        return law_absent(LAW_NONE);
    fit.from = data.points[0].size;
    bool bends = !fits || data.count < count || law_is_sum(&fit.law);
    /* The law says nothing of the sizes that it left out. */
    target = data.count < count && target < fit.from ? 0 : target;
    double value = target > 0 ? fmax(law_at(&fit.law, target), 0) : NAN;
    double other =
        bends && target > points[count - 1].size ? law_alternative(&fit.law, &points[count - 1], target) : value;
    fit.predicted = (struct prediction){value, fmin(value, other), fmax(value, other)};
    bool is_doubtful = law_explore(&fit.predicted, &data, &fit.law, target);
    fit.quality = bends ? LAW_BENDS : is_doubtful ? LAW_UNSURE : LAW_GOOD;
    return fit;
}
