/* The statistics of a row. */
#include "query/table.h"

#include "base/doubles.h"

#include <math.h>
#include <string.h>

#define NORMAL_95 1.959963984540054

bool row_is_counter(const struct row *row) {
    return row->measures->distribution.flags & TOTALS_ONLY;
}

struct row *row_sibling(const struct row *row, const char *metric) {
    struct row *other = row->node->rows;
    while (other && strcmp(other->metric->name, metric) != 0)
        other = other->next;
    return other;
}

const struct row_member *row_slowest(const struct row *row) {
    const struct row_member *slowest = NULL;
    for (size_t i = 0; i < row->parts->members.count; i++)
        if (!slowest || wide_subtract(row->parts->members.items[i].sum, slowest->sum).high > 0)
            slowest = &row->parts->members.items[i];
    return slowest;
}

static bool figure_has_samples(const struct row *row) {
    return row->measures->distribution.moments.count > 0 && !row_is_counter(row) && !row->is_total;
}

static double figure_ratio(double dividend, double divisor) {
    return divisor != 0 ? dividend / divisor : NAN;
}

/* `kind` is the count, mean, sd or cv. */
static double figure_of_moments(const struct row *row, const struct moments *moments, enum statistic_kind kind) {
    if (kind == STATISTIC_COUNT)
        return (double)moments->count;
    if (kind == STATISTIC_MEAN)
        return moments->count ? moments_mean(moments) : NAN;
    if (row_is_counter(row) || moments->count < 2)
        return NAN;
    return kind == STATISTIC_SD ? moments_sd(moments) : figure_ratio(moments_sd(moments), moments_mean(moments));
}

static double figure_of_passes(const struct row *row, enum statistic_kind kind) {
    static const enum statistic_kind kinds[] = {STATISTIC_COUNT, STATISTIC_MEAN, STATISTIC_SD, STATISTIC_CV};
    if (row_is_counter(row) || row->parts->members.count)
        return NAN;
    if (kind < STATISTIC_LATER_COUNT)
        return figure_of_moments(row, &row->measures->first, kinds[kind - STATISTIC_FIRST_COUNT]);
    struct moments later = moments_without(&row->measures->distribution.moments, &row->measures->first);
    return figure_of_moments(row, &later, kinds[kind - STATISTIC_LATER_COUNT]);
}

static double figure_wall(const struct row *row) {
    const double *walls;
    size_t count = row_walls(row, &walls);
    return doubles_median_of_sorted(walls, count);
}

static double figure_imbalance(const struct row *row) {
    const struct distribution *distribution = &row->measures->distribution;
    if (row->parts->members.count)
        return figure_ratio(distribution->max, moments_mean(&distribution->moments));
    const double *walls;
    double busiest = 0;
    for (size_t i = 0, count = row_walls(row, &walls); i < count; i++)
        busiest += walls[i];
    const struct row_threads *threads = &row->parts->threads;
    return threads->some_pooled ? NAN : figure_ratio(busiest, threads->most > 1 ? threads->means : busiest);
}

/* A benchmark's sum only says how long it was left to run, and rates and peaks do not add up either. */
double row_typical(struct row *row) {
    return row->adds_up ? figure_wall(row) : row_value(row, "median");
}

static double figure_speedup(struct row *row, enum statistic_kind kind) {
    if (!row->baseline || !row->metric->main)
        return NAN;
    double own = row_typical(row), base = row_typical(row->baseline);
    double speedup = row->metric->better == BETTER_HIGHER ? figure_ratio(own, base) : figure_ratio(base, own);
    if (kind == STATISTIC_SPEEDUP)
        return speedup;
    if (kind == STATISTIC_EFFICIENCY)
        return figure_ratio(speedup, row->scale);
    /* Karp and Flatt's: the serial fraction for which Amdahl's law gives this speedup. */
    return row->scale > 1 ? (figure_ratio(1, speedup) - 1 / row->scale) / (1 - 1 / row->scale) : NAN;
}

static bool figure_quantiles_are_estimated(const struct row *row) {
    const struct distribution *distribution = &row->measures->distribution;
    bool all_alike =
        !(distribution->flags & (ESTIMATED_EXTREMES | ESTIMATED_SUM)) && distribution->min == distribution->max;
    return distribution->flags & (ESTIMATED_QUANTILES | ESTIMATED_SUM) && !all_alike;
}

static double figure_of_total(const struct row *row, enum statistic_kind kind) {
    uint64_t count = row->measures->distribution.moments.count;
    return kind == STATISTIC_SUM || kind == STATISTIC_SELF ? row->sum.high
           : kind == STATISTIC_SHARE                       ? row->share
           : kind == STATISTIC_ESTIMATED                   ? (double)row->sum_estimated
           : kind == STATISTIC_COUNT && count              ? (double)count
                                                           : NAN;
}

static double figure_plain(struct row *row, enum statistic_kind kind) {
    const struct distribution *distribution = &row->measures->distribution;
    bool has_extremes = figure_has_samples(row) && !(distribution->flags & ESTIMATED_SUM);
    double sum = row->has_sum ? row->sum.high : NAN, items = row->measures->items.high;
    switch (kind) {
    case STATISTIC_COUNT:
    case STATISTIC_MEAN:
    case STATISTIC_SD:
    case STATISTIC_CV:
        return figure_of_moments(row, &distribution->moments, kind);
    case STATISTIC_SUM:
        return sum;
    case STATISTIC_SELF:
        return row->has_sum ? row->self.high : NAN;
    case STATISTIC_SHARE:
        return row->share;
    case STATISTIC_WALL:
        return figure_wall(row);
    case STATISTIC_MIN:
        return has_extremes ? distribution->min : NAN;
    case STATISTIC_MAX:
        return has_extremes ? distribution->max : NAN;
    case STATISTIC_ITEMS:
        return items != 0 ? items : NAN;
    case STATISTIC_ITEMS_MEAN:
        return items != 0 ? figure_ratio(items, (double)distribution->moments.count) : NAN;
    case STATISTIC_PER_ITEM:
        return figure_ratio(sum, items);
    case STATISTIC_THREADS:
        return row->has_sum && row->parts->threads.most && !row->parts->threads.some_pooled
                   ? (double)row->parts->threads.most
                   : NAN;
    case STATISTIC_IMBALANCE:
        return figure_imbalance(row);
    case STATISTIC_SPEEDUP:
    case STATISTIC_EFFICIENCY:
    case STATISTIC_SERIAL_FRACTION:
        return figure_speedup(row, kind);
    case STATISTIC_OPEN:
        return (double)row->measures->open;
    case STATISTIC_ERROR:
        return row->sum_estimated ? NORMAL_95 * sqrt(row->parts->sum_variance) : NAN;
    case STATISTIC_ESTIMATED:
        return row->sum_estimated || (figure_has_samples(row) && figure_quantiles_are_estimated(row));
    default:
        return kind >= STATISTIC_FIRST_COUNT && kind <= STATISTIC_LATER_CV ? figure_of_passes(row, kind) : NAN;
    }
}

/* Taking reciprocals only turns the order of positive samples round, so the middle ones stay in the middle. */
static int figure_rate(struct row *row, double *rate) {
    struct distribution *distribution = &row->measures->distribution;
    bool in_cycles = strncmp(row->metric->unit, UNIT_CYCLES, strlen(UNIT_CYCLES)) == 0 && row->run;
    double unit_ns = unit_is_time(row->metric->unit) ? 1 : in_cycles ? row->run->cycle_ns : 0;
    if (!figure_has_samples(row) || distribution->min < 0 || unit_ns == 0)
        return 0;
    uint64_t ranks[] = {(distribution->moments.count - 1) / 2, distribution->moments.count / 2};
    double middle[2], second = NS_PER_SECOND / unit_ns;
    int status = distribution_select(distribution, ranks, 2, middle);
    if (!status)
        *rate = (figure_ratio(second, middle[0]) + figure_ratio(second, middle[1])) / 2;
    return status;
}

/* All quantiles are found together, since each search may read a file again. */
static int figure_quantiles(struct row *row, const struct statistic *statistics, size_t count, double *values) {
    double fractions[3 * STATISTIC_LIMIT], found[3 * STATISTIC_LIMIT];
    size_t wanted = 0;
    for (size_t i = 0; i < count; i++) {
        if (statistics[i].kind == STATISTIC_QUANTILE)
            fractions[wanted++] = statistics[i].fraction;
        for (int quartile = 1; statistics[i].kind == STATISTIC_SPREAD && quartile <= 3; quartile++)
            fractions[wanted++] = quartile / 4.0;
    }
    if (wanted == 0 || !figure_has_samples(row))
        return 0;
    int status = distribution_quantiles(&row->measures->distribution, fractions, wanted, found);
    const double *next = found;
    for (size_t i = 0; !status && i < count; i++) {
        if (statistics[i].kind == STATISTIC_QUANTILE) {
            values[i] = *next++;
        } else if (statistics[i].kind == STATISTIC_SPREAD) {
            if (row->measures->distribution.moments.count > 1)
                values[i] = figure_ratio((next[2] - next[0]) / 2, fabs(next[1]));
            next += 3;
        }
    }
    return status;
}

int row_statistics(struct row *row, const struct statistic *statistics, size_t count, double *values) {
    int status = 0;
    for (size_t i = 0; i < count; i++) {
        values[i] = row->is_total ? figure_of_total(row, statistics[i].kind) : figure_plain(row, statistics[i].kind);
        if (statistics[i].kind == STATISTIC_RATE && !status)
            status = figure_rate(row, &values[i]);
    }
    return status ? status : figure_quantiles(row, statistics, count, values);
}

/* Each stage follows the pointers that the one before has fetched. */
void rows_prefetch(struct row *const *rows, size_t index, size_t count) {
    enum { STAGE = 3, LINE = 64 };
    if (count - index <= 3 * STAGE)
        return;
    const struct row *far = rows[index + 3 * STAGE], *middle = rows[index + 2 * STAGE], *near = rows[index + STAGE];
    for (size_t offset = 0; offset < sizeof *far; offset += LINE)
        __builtin_prefetch((const char *)far + offset);
    for (size_t offset = 0; offset < sizeof *middle->measures; offset += LINE)
        __builtin_prefetch((const char *)middle->measures + offset);
    __builtin_prefetch(middle->node);
    __builtin_prefetch(middle->path);
    __builtin_prefetch(near->path->name);
    __builtin_prefetch(near->measures->distribution.tallies.items);
}

double row_statistic(struct row *row, const struct statistic *statistic) {
    double value;
    return row_statistics(row, statistic, 1, &value) ? NAN : value;
}

double row_value(struct row *row, const char *name) {
    struct statistic statistic = statistic_named(name);
    return row_statistic(row, &statistic);
}

double row_remainder(const struct row *row, enum statistic_kind kind, double value) {
    if (kind == STATISTIC_SUM || kind == STATISTIC_SELF || kind == STATISTIC_ITEMS)
        return kind == STATISTIC_SUM ? row->sum.low : kind == STATISTIC_SELF ? row->self.low : row->measures->items.low;
    double low = NAN;
    for (size_t i = 0; (kind == STATISTIC_MIN || kind == STATISTIC_MAX) && i < row->parts->members.count; i++) {
        struct wide sum = row->parts->members.items[i].sum;
        if (sum.high == value)
            low = kind == STATISTIC_MIN ? fmin(low, sum.low) : fmax(low, sum.low);
    }
    return isnan(low) ? 0 : low;
}

bool row_is_estimated(const struct row *row, const struct statistic *statistic) {
    switch (statistic->kind) {
    case STATISTIC_COUNT:
    case STATISTIC_FIRST_COUNT:
    case STATISTIC_LATER_COUNT:
    case STATISTIC_ITEMS:
    case STATISTIC_ITEMS_MEAN:
    case STATISTIC_THREADS:
    case STATISTIC_SLOWEST:
    case STATISTIC_OPEN:
    case STATISTIC_ERROR:
    case STATISTIC_ESTIMATED:
        return false;
    case STATISTIC_SELF:
    case STATISTIC_SHARE:
        return row->self_estimated;
    case STATISTIC_WALL:
    case STATISTIC_SPEEDUP:
    case STATISTIC_EFFICIENCY:
    case STATISTIC_SERIAL_FRACTION:
        return row->sum_estimated || row->parts->threads.some_pooled;
    case STATISTIC_MIN:
    case STATISTIC_MAX:
        return row->sum_estimated || row->measures->distribution.flags & ESTIMATED_EXTREMES;
    case STATISTIC_SPREAD:
    case STATISTIC_RATE:
    case STATISTIC_QUANTILE:
        return row->sum_estimated || figure_quantiles_are_estimated(row);
    default:
        return row->sum_estimated;
    }
}
