/* Seeded trials of law_fit on planted laws, for the test and for benchmarks/model. */
#ifndef STINT_TESTS_GROWTH_LAWS_H
#define STINT_TESTS_GROWTH_LAWS_H

#include "base/random.h"
#include "query/inference/law.h"

#include <math.h>

enum { SIZES = 6, MOST_RUNS = 5 };

struct shape {
    const char *name;
    double exponent; /* NaN to draw one for each trial, from 0.3 to 3 */
    int logs;
    double second; /* 0, or the power of a further term, which is 10% to 10 times the first at the largest size */
};

static const struct shape shapes[] = {
    {"1", 0, 0, 0},
    {"log n", 0, 1, 0},
    {"n^0.5", 0.5, 0, 0},
    {"n", 1, 0, 0},
    {"n log n", 1, 1, 0},
    {"n log^2 n", 1, 2, 0},
    {"n^1.5", 1.5, 0, 0},
    {"n^2", 2, 0, 0},
    {"n^2 log n", 2, 1, 0},
    {"n^2.5", 2.5, 0, 0},
    {"n^3", 3, 0, 0},
    {"n^p, any p", NAN, 0, 0},
    {"1/n", -1, 0, 0},
    {"n^-0.5", -0.5, 0, 0},
    {"log^2 n", 0, 2, 0},
    {"n^(1/3)", 1.0 / 3, 0, 0},
    {"n^0.75", 0.75, 0, 0},
    {"n^1.5 log n", 1.5, 1, 0},
    {"n^3 log n", 3, 1, 0},
    {"n^4", 4, 0, 0},
    {"n^-2", -2, 0, 0},
    {"log n / n", -1, 1, 0},
    {"n^p log n, any p", NAN, 1, 0},
};

static const struct shape sums[] = {
    {"n + n^2", 1, 0, 2},
    {"n log n + n^2", 1, 1, 2},
    {"n^2 + n^3", 2, 0, 3},
    {"1/n + n", -1, 0, 1},
};

struct conditions {
    size_t runs;
    double most_ratio; /* of one size to the one before */
};

struct scores {
    unsigned trials, right, covered, bent;
    double log_widths; /* the sum of log(high / low) */
};

static inline double draw_between(uint64_t *seed, double least, double most) {
    return least * pow(most / least, random_fraction(seed));
}

static inline double draw_normal(uint64_t *seed) {
    double radius = sqrt(-2 * log(1 - random_fraction(seed)));
    return radius * cos(2 * M_PI * random_fraction(seed));
}

static inline struct law_point measure(uint64_t *seed, double size, double truth, size_t runs, double noise) {
    double figures[MOST_RUNS];
    for (size_t i = 0; i < runs; i++)
        figures[i] = truth * (1 + noise * draw_normal(seed));
    return (struct law_point){.size = size, .figure = estimate_one(figures, runs), .runs = runs};
}

/*
 * The sizes start from 4 to 100,000, and each is at least twice the one before; thread counts double from 1 or 2. A
 * third of the laws have no constant, and in the others it is from 3% to 3 times the rest at the cheapest size.
 */
static inline void run_trial(struct scores *scores, uint64_t *seed, const struct shape *shape,
                             struct conditions conditions) {
    struct law truth = {0, {{draw_between(seed, 1e-3, 1e6), shape->exponent, shape->logs}}};
    truth.terms[0].exponent =
        isnan(truth.terms[0].exponent) ? 0.3 + 2.7 * random_fraction(seed) : truth.terms[0].exponent;
    bool falls = truth.terms[0].exponent < 0;
    double first = falls ? (shape->logs ? 2 : (double)(1 + random_below(seed, 2))) : round(draw_between(seed, 4, 1e5));
    double ratio = falls || random_below(seed, 3) == 0 ? 2 : draw_between(seed, 2, conditions.most_ratio);
    double last = round(first * pow(ratio, SIZES - 1));
    if (random_below(seed, 3))
        truth.constant = law_at(&truth, falls ? last : first) * draw_between(seed, 0.03, 3);
    struct law second = {0, {{0, shape->second, 0}}};
    if (shape->second != 0)
        second.terms[0].factor =
            (law_at(&truth, last) - truth.constant) * draw_between(seed, 0.1, 10) / pow(last, shape->second);
    struct law_point points[SIZES];
    for (int i = 0; i < SIZES; i++) {
        double size = round(first * pow(ratio, i));
        points[i] = measure(seed, size, law_at(&truth, size) + law_at(&second, size), conditions.runs, 0.05);
    }
    struct law_fit fit = law_fit(points, SIZES, 10 * last);
    double future = law_at(&truth, 10 * last) + law_at(&second, 10 * last);
    scores->trials++;
    scores->right += fabs(fit.law.terms[0].exponent - truth.terms[0].exponent) <= 0.1;
    scores->covered += fit.predicted.low <= future && future <= fit.predicted.high;
    scores->bent += fit.quality == LAW_BENDS;
    scores->log_widths += log(fit.predicted.high / fmax(fit.predicted.low, future / 100));
}

#endif
