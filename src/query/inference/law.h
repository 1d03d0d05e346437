/* Laws of growth, a + b * n^p * log2(n)^q: the simplest one that measurements support, and what they predict. */
#ifndef STINT_QUERY_INFERENCE_LAW_H
#define STINT_QUERY_INFERENCE_LAW_H

#include "profile/quantity.h"
#include "query/inference/estimate.h"

/* A law has three free numbers, so fewer points could not contradict it. */
enum { LAW_LEAST_POINTS = 4, LAW_TERMS = 2 };

struct law_term {
    double factor, exponent; /* b and p */
    int logs;                /* q */
};

/* The first term grows fastest. The second is all zeros, unless the curve bends from one law to another. */
struct law {
    double constant;
    struct law_term terms[LAW_TERMS];
};

static inline struct law law_of_power(double exponent, int logs) {
    return (struct law){.terms = {{1, exponent, logs}}};
}

static inline bool law_is_sum(const struct law *law) {
    return law->terms[1].factor != 0;
}

/* The runs at one size. The size and the figure's centre must be above 0. */
struct law_point {
    double size;
    struct estimate figure;
    size_t runs;
    double unseen_variance;                    /* of the figure, beyond what the runs show, as from rounding */
    double weight, log_size, terms[LAW_TERMS]; /* for law_fit's own use */
};

enum law_quality {
    LAW_TOO_FEW, /* points; there is no law */
    LAW_NONE,    /* explains the points, as when they grow exponentially */
    LAW_GOOD,
    LAW_UNSURE, /* quite different exponents fit as well */
    LAW_BENDS,  /* it has two terms, or it fits only the largest sizes, or only roughly */
};

struct prediction {
    double value, low, high; /* the interval is that of 95% */
};

struct law_fit {
    struct law law;
    enum law_quality quality;
    double from; /* the smallest size that it rests on */
    struct prediction predicted;
};

static inline bool law_is_found(const struct law_fit *fit) {
    return fit->quality >= LAW_GOOD;
}

/* For LAW_TOO_FEW and LAW_NONE. */
struct law_fit law_absent(enum law_quality reason);

/* The sizes must rise. It predicts the figure at `target`, unless that is 0. What is not known is NaN. */
struct law_fit law_fit(struct law_point *points, size_t count, double target);
double law_at(const struct law *law, double size);

/* "1.20 ms + 35.0 ns * n * log2(n)". */
void law_write_symbols(struct text *out, const struct law *law, const char *unit, struct quantity_style style);
/* "quadratic". */
void law_write_words(struct text *out, const struct law *law);

#endif
