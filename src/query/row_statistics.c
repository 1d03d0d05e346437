/* The statistics of a row. */
#include "query/table_state.h"

#include "base/doubles.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

bool row_is_counter(const struct row *row) {
    return row->measures->distribution.flags & TOTALS_ONLY;
}

struct row *row_sibling(const struct row *row, const char *metric) {
    struct row *other = row->node->rows;
    while (other && strcmp(other->metric->name, metric) != 0)
        other = other->next;
    return other;
}

struct row *row_sibling_with_role(const struct row *row, enum metric_role role) {
    struct row *other = row->node->rows;
    while (other && other->metric->role != role)
        other = other->next;
    return other;
}

const struct row_member *row_largest(const struct row *row) {
    const struct row_member *largest = NULL;
    for (size_t i = 0; i < row->parts->members.count; i++)
        if (!largest || wide_subtract(row->parts->members.items[i].sum, largest->sum).high > 0)
            largest = &row->parts->members.items[i];
    return largest;
}

const struct row_member *row_slowest(const struct row *row) {
    const struct row_parts *parts = row->parts;
    bool is_least = row->metric->better == BETTER_HIGHER;
    if (!is_least && !parts->threads.some_not_work)
        return row_largest(row);
    const struct row_member *slowest = NULL;
    for (size_t i = 0; i < parts->members.count && !(is_least && parts->idle); i++) {
        const struct row_member *member = &parts->members.items[i];
        if (!slowest || (is_least ? wide_subtract(member->sum, slowest->sum).high < 0 : member->work > slowest->work))
            slowest = member;
    }
    return slowest;
}

/* Under --across the samples are the members' sums, which weights have too. */
static bool value_is_weight(const struct row *row) {
    return row->metric->each == SAMPLE_WEIGHT && !row->parts->members.count;
}

/* The thread that is missing may be the slowest, so the others say nothing of them all. */
static bool value_lacks_samples(const struct row *row) {
    return value_is_weight(row) || row->parts->lacks_members;
}

bool row_has_samples(const struct row *row) {
    return !value_lacks_samples(row) && row->measures->distribution.moments.count > 0 && !row_is_counter(row) &&
           !row->is_total;
}

static double value_ratio(double dividend, double divisor) {
    return divisor != 0 ? dividend / divisor : NAN;
}

/* `kind` is the count, mean, sd or cv. */
static double value_of_moments(const struct row *row, const struct moments *moments, enum statistic_kind kind) {
    if (value_lacks_samples(row))
        return NAN;
    if (kind == STATISTIC_COUNT)
        return (double)moments->count;
    /* A counter has what its open calls counted too. */
    if (kind == STATISTIC_MEAN && row_is_counter(row) && row->measures->open && !row->parts->members.count)
        return moments->sum.high / (double)(moments->count + row->measures->open);
    if (kind == STATISTIC_MEAN)
        return moments->count ? moments_mean(moments) : NAN;
    if (row_is_counter(row) || moments->count < 2)
        return NAN;
    return kind == STATISTIC_SD ? moments_sd(moments) : value_ratio(moments_sd(moments), moments_mean(moments));
}

static double value_of_passes(const struct row *row, enum statistic_kind kind) {
    static const enum statistic_kind kinds[] = {STATISTIC_COUNT, STATISTIC_MEAN, STATISTIC_SD, STATISTIC_CV};
    if (kind < STATISTIC_FIRST_COUNT || kind > STATISTIC_LATER_CV || row_is_counter(row) || row->parts->members.count ||
        (row->is_total && !row->later))
        return NAN;
    if (kind < STATISTIC_LATER_COUNT)
        return value_of_moments(row, &row->measures->first, kinds[kind - STATISTIC_FIRST_COUNT]);
    struct moments later =
        row->is_total ? *row->later : moments_without(&row->measures->distribution.moments, &row->measures->first);
    return value_of_moments(row, &later, kinds[kind - STATISTIC_LATER_COUNT]);
}

static double value_of_self_times(const struct row *row, enum statistic_kind kind) {
    const struct self_times *times = row->measures->distribution.self;
    if (!times || !row_has_samples(row) || times->moments.count != row->measures->distribution.moments.count)
        return NAN;
    if (kind == STATISTIC_SELF_SD)
        return moments_sd(&times->moments);
    double measured = kind == STATISTIC_SELF_MIN   ? times->min
                      : kind == STATISTIC_SELF_MAX ? times->max
                                                   : moments_mean(&times->moments);
    return fmax(measured - row->measures->self_overhead / (double)times->moments.count, 0);
}

static double value_overhead(const struct row *row) {
    return row->overhead > 0 ? row->overhead : NAN;
}

static struct figure_range range_of_sorted(const double *values, size_t count) {
    return count ? (struct figure_range){values[0], doubles_median_of_sorted(values, count), values[count - 1]}
                 : (struct figure_range){NAN, NAN, NAN};
}

/* `figure` is the wall, or the sum where that is the metric's own. */
static struct figure_range range_of_sums(const struct row *row, enum figure figure) {
    const struct thread_sums *threads = &row->parts->threads;
    if (row_is_undivided(row))
        return range_of_sorted(&row->sum.high, row->has_sum);
    return range_of_sorted(figure == FIGURE_WALL ? threads->walls.items : threads->sums.items, threads->walls.count);
}

struct statistic metric_figure(const struct metric *metric) {
    static const struct statistic statistics[] = {[FIGURE_MEDIAN] = {"median", STATISTIC_QUANTILE, 0.5},
                                                  [FIGURE_MEAN] = {"mean", STATISTIC_MEAN, 0},
                                                  [FIGURE_SUM] = {"sum", STATISTIC_SUM, 0},
                                                  [FIGURE_WALL] = {"wall", STATISTIC_WALL, 0},
                                                  [FIGURE_MAX] = {"max", STATISTIC_MAX, 0}};
    return statistics[metric->figure];
}

struct figure_range row_figures(struct row *row) {
    if (row->metric->figure == FIGURE_SUM || row->metric->figure == FIGURE_WALL)
        return range_of_sums(row, row->metric->figure);
    if (row->metric->each == SAMPLE_RUN)
        return (struct figure_range){row_value(row, "min"), row_value(row, "median"), row_value(row, "max")};
    const struct statistic statistic = metric_figure(row->metric);
    if (row->parts->runs.count < 2) {
        double figure = row_statistic(row, &statistic);
        return range_of_sorted(&figure, 1);
    }
    double *figures = malloc(row->parts->runs.count * sizeof *figures);
    size_t count = 0;
    for (size_t i = 0; figures && i < row->parts->runs.count; i++)
        if (!isnan(figures[count] = row_statistic(row->parts->runs.items[i], &statistic)))
            count++;
    doubles_sort(figures, count);
    struct figure_range range = range_of_sorted(figures, count);
    free(figures);
    return range;
}

static double value_imbalance_of_members_work(const struct row_parts *parts) {
    struct work_balance balance = {.members = parts->idle};
    for (size_t i = 0; i < parts->members.count; i++)
        work_balance_add(&balance, parts->members.items[i].work);
    return value_ratio(balance.busiest, work_balance_mean(&balance));
}

static double value_imbalance(const struct row *row) {
    const struct distribution *distribution = &row->measures->distribution;
    if (row->parts->lacks_members)
        return NAN;
    if (row->parts->members.count && row->parts->threads.some_not_work)
        return value_imbalance_of_members_work(row->parts);
    if (row->parts->members.count)
        return value_ratio(distribution->max, moments_mean(&distribution->moments));
    const struct thread_sums *threads = &row->parts->threads;
    double busiest = row_is_undivided(row) ? row->sum.high : threads->busiest;
    return threads->some_pooled || threads->some_unmatched
               ? NAN
               : value_ratio(busiest, threads->most > 1 ? threads->means : busiest);
}

static double value_speedup(struct row *row, enum statistic_kind kind) {
    if (!row->baseline || !row->metric->main)
        return NAN;
    double own = row_figures(row).median, base = row_figures(row->baseline).median;
    double speedup = row->metric->better == BETTER_HIGHER ? value_ratio(own, base) : value_ratio(base, own);
    if (kind == STATISTIC_SPEEDUP)
        return speedup;
    if (kind == STATISTIC_EFFICIENCY)
        return value_ratio(speedup, row->node->scale);
    /* Karp and Flatt's: the serial fraction for which Amdahl's law gives this speedup. */
    return row->node->scale > 1 ? (value_ratio(1, speedup) - 1 / row->node->scale) / (1 - 1 / row->node->scale) : NAN;
}

static bool value_quantiles_are_estimated(const struct row *row) {
    const struct distribution *distribution = &row->measures->distribution;
    bool all_alike =
        !(distribution->flags & (ESTIMATED_EXTREMES | ESTIMATED_SUM)) && distribution->min == distribution->max;
    return distribution->flags & (ESTIMATED_QUANTILES | ESTIMATED_SUM) && !all_alike;
}

static double value_of_total(const struct row *row, enum statistic_kind kind) {
    uint64_t count = row->measures->distribution.moments.count;
    return kind == STATISTIC_SUM                                       ? row->sum.high
           : kind == STATISTIC_SELF                                    ? row->self.high
           : kind == STATISTIC_SHARE                                   ? row->share
           : kind == STATISTIC_OVERHEAD                                ? value_overhead(row)
           : kind == STATISTIC_ESTIMATED                               ? (double)row->sum_estimated
           : kind == STATISTIC_COUNT && count && !value_is_weight(row) ? (double)count
                                                                       : value_of_passes(row, kind);
}

static double value_plain(struct row *row, enum statistic_kind kind) {
    const struct distribution *distribution = &row->measures->distribution;
    bool has_extremes = row_has_samples(row) && !(distribution->flags & ESTIMATED_SUM);
    double sum = row->has_sum ? row->sum.high : NAN, items = row->measures->items.high;
    switch (kind) {
    case STATISTIC_COUNT:
    case STATISTIC_MEAN:
    case STATISTIC_SD:
    case STATISTIC_CV:
        return value_of_moments(row, &distribution->moments, kind);
    case STATISTIC_SUM:
        return sum;
    case STATISTIC_SELF:
        return row->has_sum ? row->self.high : NAN;
    case STATISTIC_SHARE:
        return row->share;
    case STATISTIC_OVERHEAD:
        return value_overhead(row);
    case STATISTIC_SELF_MIN:
    case STATISTIC_SELF_MEAN:
    case STATISTIC_SELF_MAX:
    case STATISTIC_SELF_SD:
        return value_of_self_times(row, kind);
    case STATISTIC_WALL:
        return row->metric->combine == COMBINE_PEAK ? NAN : range_of_sums(row, FIGURE_WALL).median;
    case STATISTIC_FIGURE:
        return row_figures(row).median;
    case STATISTIC_MIN:
        return has_extremes ? distribution->min : NAN;
    case STATISTIC_MAX:
        return has_extremes ? distribution->max : NAN;
    case STATISTIC_ITEMS:
        return items != 0 ? items : NAN;
    case STATISTIC_ITEMS_MEAN:
        return items != 0 && !row->parts->lacks_members ? value_ratio(items, (double)distribution->moments.count) : NAN;
    case STATISTIC_PER_ITEM:
        return value_ratio(sum, items);
    case STATISTIC_THREADS:
        return row->has_sum && row->parts->threads.most && !row->parts->threads.some_pooled
                   ? (double)row->parts->threads.most
                   : NAN;
    case STATISTIC_IMBALANCE:
        return value_imbalance(row);
    case STATISTIC_SPEEDUP:
    case STATISTIC_EFFICIENCY:
    case STATISTIC_SERIAL_FRACTION:
        return value_speedup(row, kind);
    case STATISTIC_OPEN:
        return (double)row->measures->open;
    case STATISTIC_ERROR:
        return row->sum_estimated ? NORMAL_95 * sqrt(row->parts->sum_variance) : NAN;
    case STATISTIC_SELF_ERROR:
        return metric_is_sampled(row->metric) ? NORMAL_95 * sqrt(row->parts->self_variance) : NAN;
    case STATISTIC_ESTIMATED:
        return row->sum_estimated || (row_has_samples(row) && value_quantiles_are_estimated(row));
    default:
        return value_of_passes(row, kind);
    }
}

/* Taking reciprocals only turns the order of positive samples round, so the middle ones stay in the middle. */
static int value_rate(struct row *row, double *rate) {
    struct distribution *distribution = &row->measures->distribution;
    bool in_cycles = strncmp(row->metric->unit, UNIT_CYCLES, strlen(UNIT_CYCLES)) == 0 && row->run;
    double unit_ns = unit_is_time(row->metric->unit) ? 1 : in_cycles ? row->run->cycle_ns : 0;
    if (!row_has_samples(row) || distribution->min < 0 || unit_ns == 0)
        return 0;
    uint64_t ranks[] = {(distribution->moments.count - 1) / 2, distribution->moments.count / 2};
    double middle[2], second = NS_PER_SECOND / unit_ns;
    int status = distribution_select(distribution, ranks, 2, middle);
    if (!status)
        *rate = (value_ratio(second, middle[0]) + value_ratio(second, middle[1])) / 2;
    return status;
}

int row_statistics(struct row *row, const struct statistic *statistics, size_t count, double *values) {
    int status = 0;
    for (size_t i = 0; i < count; i++) {
        values[i] = row->is_total ? value_of_total(row, statistics[i].kind) : value_plain(row, statistics[i].kind);
        if (statistics[i].kind == STATISTIC_RATE && !status)
            status = value_rate(row, &values[i]);
    }
    return status ? status : row_quantiles(row, statistics, count, values);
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
    case STATISTIC_SELF_ERROR:
    case STATISTIC_ESTIMATED:
        return false;
    case STATISTIC_SELF:
    case STATISTIC_SHARE:
        /* The cost of measuring is itself an estimate, which shows once it reaches the third digit. */
        return row->self_estimated || (row->self_overhead > 0 && row->self_overhead > row->self.high / 100);
    case STATISTIC_OVERHEAD:
        return true;
    case STATISTIC_WALL:
        return row->sum_estimated || row->parts->threads.some_pooled;
    case STATISTIC_FIGURE:
    case STATISTIC_SPEEDUP:
    case STATISTIC_EFFICIENCY:
    case STATISTIC_SERIAL_FRACTION: {
        const struct statistic figure = metric_figure(row->metric);
        return row_is_estimated(row, &figure) ||
               (statistic->kind != STATISTIC_FIGURE && row->baseline && row_is_estimated(row->baseline, &figure));
    }
    case STATISTIC_MIN:
    case STATISTIC_MAX:
        return row->sum_estimated || row->measures->distribution.flags & ESTIMATED_EXTREMES;
    case STATISTIC_SPREAD:
    case STATISTIC_RATE:
    case STATISTIC_QUANTILE:
        return row->sum_estimated || value_quantiles_are_estimated(row);
    default:
        return row->sum_estimated;
    }
}
