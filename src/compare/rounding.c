/* Runs that differ by less than a log's step all print alike, so rounding shows in no spread and does not average out.
 */
#include "compare/judge.h"

#include "base/doubles.h"

#include <errno.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

/* Fewer different values, if each side keeps to one, are often round by chance or by choice. */
enum { TELLING_VALUES = 6 };
/* A clock's step is seldom whole, and differences of floating-point times are seldom exact. */
static const double SAME_VALUE = 1e-4, OFF_STEP = 0.02;

static bool is_time(const struct metric *metric) {
    return strcmp(metric->unit, UNIT_TIME) == 0;
}

void rounding_begin(struct rounding *rounding, const struct row *row, enum statistic_kind kind) {

    rounding->effect = !row->metric->rounded                                                          ? ROUNDING_NONE
                       : kind == STATISTIC_QUANTILE || kind == STATISTIC_MIN || kind == STATISTIC_MAX ? ROUNDING_SAMPLE
                       : kind == STATISTIC_SUM || kind == STATISTIC_SELF || kind == STATISTIC_WALL    ? ROUNDING_SUM
                       : kind == STATISTIC_MEAN                                                       ? ROUNDING_MEAN
                                                                                                      : ROUNDING_NONE;
}

bool rounding_add_run(struct rounding *rounding, double least, double most, uint64_t count) {
    if (rounding->effect == ROUNDING_NONE || !isfinite(least + most))
        return true;
    rounding->widest_run = fmax(rounding->widest_run, most - least);
    rounding->count = count;
    return ARRAY_PUSH(&rounding->samples, fabs(least)) && (least == most || ARRAY_PUSH(&rounding->samples, fabs(most)));
}

/* Sorts them, keeps one of each but for 0, and returns how many those are. */
static size_t keep_distinct(double *values, size_t count) {
    doubles_sort(values, count);
    size_t kept = 0;
    for (size_t i = 0; i < count; i++)
        if (values[i] > (kept ? values[kept - 1] * (1 + SAME_VALUE) : 0))
            values[kept++] = values[i];
    return kept;
}

/* The smallest gap, if all the rising values are multiples of it; else 0. */
static double common_step(const double *values, size_t count) {
    double step = values[0];
    for (size_t i = 1; i < count; i++)
        step = fmin(step, values[i] - values[i - 1]);
    for (size_t i = 0; i < count; i++) {
        if (fabs(remainder(values[i], step)) > step * OFF_STEP)
            return 0;
        step = values[i] / round(values[i] / step);
    }
    return step;
}

/*
 * The row's own last decimal place. Where the source does not say which it printed, a row that moved is taken to have
 * had whole numbers at least, in the unit that suits it.
 */
static double last_place(const struct evidence_row *row) {
    double place = is_time(row->metric) ? NS_PER_SECOND : 1, least = INFINITY, most = 0;
    for (size_t i = 0; i < row->rounding.samples.count; i++) {
        double sample = row->rounding.samples.items[i];
        while (place > 0 && fabs(remainder(sample, place)) > sample * 1e-12)
            place /= 10;
        least = fmin(least, sample);
        most = fmax(most, sample);
    }
    if (row->rounding.printed > 0)
        return fmin(place, row->rounding.printed);
    return least < most ? fmin(place, pow(1000, floor(log10(most) / 3))) : place;
}

static void settle_row(struct evidence_row *row, double log_step) {
    struct rounding *rounding = &row->rounding;
    double step = fmax(log_step, last_place(row));
    bool averages_out = rounding->effect != ROUNDING_SAMPLE && rounding->widest_run > step;
    /* A count that is always 0 is exact, while a time is only too short to print. */
    bool is_zero = true;
    for (size_t i = 0; i < rounding->samples.count; i++)
        is_zero &= rounding->samples.items[i] == 0;
    rounding->step = averages_out || (is_zero && !is_time(row->metric)) ? 0
                     : rounding->effect == ROUNDING_SUM                 ? step * (double)rounding->count
                                                                        : step;
}

static bool varies_within_a_side(const struct evidence_row *row) {
    for (enum side side = SIDE_OLD; side < SIDE_COUNT && row->rounding.samples.count; side++)
        for (size_t i = 1; i < row->sides[side].count; i++)
            if (fabs(row->sides[side].items[i].figure - row->sides[side].items[0].figure) >
                SAME_VALUE * fabs(row->sides[side].items[0].figure))
                return true;
    return false;
}

struct metric_samples {
    ARRAY(double) values;
    double step;
    bool varies;
};

int rounding_settle(struct evidence *evidence) {
    size_t count = evidence->comparison.profile.metrics.count;
    struct metric_samples *metrics = calloc(count + 1, sizeof *metrics);
    bool fine = metrics;
    for (size_t i = 0; fine && i < evidence->rows.count; i++) {
        const struct evidence_row *row = evidence->rows.items[i];
        metrics[row->metric->index].varies |= varies_within_a_side(row);
        for (size_t k = 0; fine && k < row->rounding.samples.count; k++)
            fine = ARRAY_PUSH(&metrics[row->metric->index].values, row->rounding.samples.items[k]);
    }
    for (size_t i = 0; metrics && i < count; i++) {
        size_t distinct = keep_distinct(metrics[i].values.items, metrics[i].values.count);
        bool is_telling = distinct >= (metrics[i].varies ? 2 : TELLING_VALUES);
        metrics[i].step = is_telling ? common_step(metrics[i].values.items, distinct) : 0;
        free(metrics[i].values.items);
    }
    for (size_t i = 0; fine && i < evidence->rows.count; i++) {
        struct evidence_row *row = evidence->rows.items[i];
        if (row->rounding.samples.count)
            settle_row(row, metrics[row->metric->index].step);
    }
    free(metrics);
    return fine ? 0 : -ENOMEM;
}

/* Each side may be off by up to half a step, so figures that are one step apart may be equal. */
void rounding_widen(struct change *change, double step, size_t runs) {
    double both_sides = step * (change->logarithmic ? hypot(1 / change->old, 1 / change->new) : M_SQRT2);
    if (!(change->estimate.error * sqrt((double)runs) < both_sides / 2))
        return;
    double lower = fmin(change->old, change->new), higher = fmax(change->old, change->new);
    double half = step / 2 * (1 + SAME_VALUE);
    change->estimate.bias = change->logarithmic ? log1p(half / lower) - log1p(-fmin(half / higher, 0.5)) : 2 * half;
    change->rounded = change->estimate.bias > 2 * change->estimate.error;
}
