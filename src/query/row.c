/* Pooling series into one row. */
#include "query/table_state.h"

#include <errno.h>
#include <math.h>
#include <stdlib.h>

/* A worker's copy of its parent has no calls, but it has the worker's counters. */
bool measures_have_sum(const struct measures *measures) {
    return measures->distribution.moments.count > 0 || measures->distribution.moments.sum.high != 0;
}

struct wide measures_outside_children(const struct measures *measures) {
    struct wide sum = measures->distribution.moments.sum;
    if (measures->nested.high == 0)
        return sum;
    struct wide rest = wide_subtract(sum, measures->nested);
    return rest.high < 0 && !(measures->distribution.flags & TOTALS_ONLY) ? wide_of(0) : rest;
}

struct wide measures_self(const struct measures *measures) {
    struct wide rest = measures_outside_children(measures);
    if (measures->self_overhead == 0)
        return rest;
    return rest.high > measures->self_overhead ? wide_subtract(rest, wide_of(measures->self_overhead)) : wide_of(0);
}

struct measures_scaling {
    struct distribution *into;
    double factor;
    int status;
};

static void measures_scale_tallies(void *context, const struct tally *tallies, size_t count) {
    struct measures_scaling *scaling = context;
    for (size_t i = 0; i < count && !scaling->status; i++) {
        /* Each run has its own factor, and only the grid keeps many runs' tallies few. */
        double value = tallies[i].value * scaling->factor;
        value = scaling->into->flags & ESTIMATED_QUANTILES ? grid_round(value) : value;
        scaling->status = distribution_add_tally(scaling->into, value, tallies[i].count);
    }
}

static struct moments measures_scale_moments(const struct moments *moments, struct wide factor) {
    return (struct moments){moments->count, wide_multiply(moments->sum, factor),
                            wide_multiply(wide_multiply(moments->squares, factor), factor)};
}

int measures_scale(struct measures *scaled, const struct measures *measures, double factor) {
    const struct distribution *from = &measures->distribution;
    *scaled = *measures;
    scaled->distribution = (struct distribution){.moments = measures_scale_moments(&from->moments, wide_of(factor)),
                                                 .min = from->min * factor,
                                                 .max = from->max * factor,
                                                 .sum_variance = from->sum_variance * factor * factor,
                                                 .flags = from->flags};
    scaled->first = measures_scale_moments(&measures->first, wide_of(factor));
    scaled->nested = wide_multiply(measures->nested, wide_of(factor));
    scaled->overhead *= factor;
    scaled->self_overhead *= factor;
    const struct self_times *self = from->self;
    if (self && distribution_add_self_times(
                    &scaled->distribution,
                    &(struct self_times){measures_scale_moments(&self->moments, wide_of(factor)), self->min * factor,
                                         self->max * factor, self->variance * factor * factor}) < 0)
        return -ENOMEM;
    struct measures_scaling scaling = {&scaled->distribution, factor, 0};
    int status = distribution_visit(from, measures_scale_tallies, &scaling);
    return status ? status : scaling.status;
}

/* Never written. */
static struct row_parts row_undivided = {.threads.most = 1};

struct row *row_make(struct pool *pool, const struct label_set *labels, const struct path *path,
                     const struct metric *metric) {
    struct row *row = pool_allocate(pool, sizeof *row);
    if (row)
        *row = (struct row){labels, path, metric, .failed = true, .parts = &row_undivided};
    return row;
}

int row_own_measures(struct row *row, struct pool *pool) {
    if (row->measures && row->owns_measures)
        return 0;
    const struct measures *lent = row->measures;
    if (!(row->measures = pool_allocate(pool, sizeof *row->measures)))
        return -ENOMEM;
    row->owns_measures = true;
    return lent ? measures_merge(row->measures, lent) : 0;
}

int row_own_parts(struct row *row, struct pool *pool) {
    if (row->parts != &row_undivided)
        return 0;
    struct row_parts *parts = pool_allocate(pool, sizeof *parts);
    if (!parts)
        return -ENOMEM;
    row->parts = parts;
    parts->threads.keeps_sums = row->metric->figure == FIGURE_SUM;
    return row->has_sum
               ? thread_sums_add(&parts->threads, (struct thread_sum){row->thread, row->sum.high, row->sum.high, 0, 0})
               : 0;
}

bool row_is_undivided(const struct row *row) {
    return row->parts == &row_undivided;
}

static int row_feed_measures(struct row *row, const struct row_feed *feed, bool across, struct pool *pool) {
    if (!row->measures && feed->is_lent && !across) {
        row->measures = feed->measures;
        return 0;
    }
    int status = row_own_measures(row, pool);
    if (status || !across)
        return status ? status : measures_merge(row->measures, feed->measures);
    row->measures->items = wide_add(row->measures->items, feed->measures->items);
    row->measures->open += feed->measures->open;
    row->measures->step = step_merge(row->measures->step, feed->measures->step);
    return 0;
}

struct wide row_feed_sum(const struct row_feed *feed) {
    struct wide sum = feed->measures->distribution.moments.sum;
    return feed->recursion.inside > 0 ? wide_multiply(sum, wide_of(1 - feed->recursion.inside)) : sum;
}

int row_feed(struct row *row, const struct row_feed *feed, bool across, struct pool *pool) {
    const struct measures *measures = feed->measures;
    int status = row_feed_measures(row, feed, across, pool);
    if (status)
        return status;
    row->in_total |= feed->in_total;
    row->failed &= feed->failed;
    if (!measures_have_sum(measures))
        return 0;
    bool estimated = measures->distribution.flags & ESTIMATED_SUM;
    bool divides = row->has_sum || estimated || feed->recursion.inside > 0 || feed->member || feed->is_pooled ||
                   feed->not_work > 0 || feed->place.leads || feed->place.is_unmatched;
    if (divides && row_own_parts(row, pool) < 0)
        return -ENOMEM;
    struct wide self = measures_self(measures);
    if (!row->has_sum)
        row->thread = feed->thread;
    row->has_sum = true;
    row->self = wide_add(row->self, self);
    row->self_overhead += measures->self_overhead;
    row->share += feed->in_total ? self.high : 0;
    row->self_estimated |= estimated || feed->has_estimated_child;
    if (estimated && measures->distribution.self)
        row->parts->self_variance += measures->distribution.self->variance;
    double outside = 1 - feed->recursion.inside;
    if (outside == 0)
        return 0;
    row->sum = wide_add(row->sum, row_feed_sum(feed));
    row->overhead += outside * measures->overhead;
    row->sum_estimated |= estimated || feed->recursion.error > 0;
    if (row->parts == &row_undivided)
        return 0;
    row->parts->sum_variance += estimated ? outside * outside * measures->distribution.sum_variance : 0;
    row->parts->sum_variance += pow(feed->recursion.error / NORMAL_95, 2);
    row->parts->threads.some_pooled |= feed->is_pooled;
    row->parts->lacks_members |= across && feed->is_pooled && !feed->member;
    row->parts->threads.some_not_work |= feed->not_work > 0;
    row->parts->threads.some_unmatched |= feed->place.is_unmatched;
    double sum = row_feed_sum(feed).high;
    status = thread_sums_add(&row->parts->threads,
                             (struct thread_sum){feed->thread, sum, feed->is_pooled ? outside * feed->chain : sum,
                                                 sum * feed->not_work, feed->place.leads});
    return !status && feed->member ? members_add(row, feed) : status;
}

int row_close(struct table *table, struct row *row) {
    if (row->parts == &row_undivided)
        return 0;
    const double rounding = 1e-9;
    double outside = row->in_total && row->self.high != 0 ? 1 - row->share / row->self.high : 0;
    row->parts->outside_total = outside > rounding ? outside : 0;
    int status = thread_sums_close(&row->parts->threads);
    status = status || !row->parts->members.count ? status : members_close(table, row);
    for (size_t i = 0; !status && i < row->parts->runs.count; i++)
        status = row_close(table, row->parts->runs.items[i]);
    return status;
}

void row_free(struct row *row) {
    for (size_t i = 0; i < row->parts->runs.count; i++)
        row_free(row->parts->runs.items[i]);
    if (row->owns_measures)
        distribution_free(&row->measures->distribution);
    thread_sums_free(&row->parts->threads);
    free(row->parts->members.items);
    free(row->parts->runs.items);
}
