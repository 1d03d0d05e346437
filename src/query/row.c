/* Pooling series into one row. */
#include "query/table_state.h"

#include "base/doubles.h"

#include <errno.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

/* A worker's copy of its parent has no calls, but it has the worker's counters. */
bool measures_have_sum(const struct measures *measures) {
    return measures->distribution.moments.count > 0 || measures->distribution.moments.sum.high != 0;
}

struct wide measures_self(const struct measures *measures) {
    struct wide sum = measures->distribution.moments.sum;
    if (measures->nested.high == 0)
        return sum;
    struct wide self = wide_subtract(sum, measures->nested);
    return self.high < 0 && !(measures->distribution.flags & TOTALS_ONLY) ? wide_of(0) : self;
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
    struct measures_scaling scaling = {&scaled->distribution, factor, 0};
    int status = distribution_visit(from, measures_scale_tallies, &scaling);
    return status ? status : scaling.status;
}

static void row_close_thread(struct row_threads *threads) {
    if (threads->run_threads == 0)
        return;
    threads->run_wall = threads->run_threads == 1 ? threads->thread_sum : fmax(threads->run_wall, threads->thread_sum);
    threads->run_sum += threads->thread_sum;
    threads->thread_sum = 0;
}

static int row_count_run(struct row_threads *threads, const struct row_launch *run) {
    threads->means += run->sum / run->threads;
    threads->most = run->threads > threads->most ? run->threads : threads->most;
    return ARRAY_PUSH(&threads->walls, run->wall) ? 0 : -ENOMEM;
}

static int row_close_run(struct row_threads *threads) {
    row_close_thread(threads);
    struct row_launch run = {threads->run_stamp, threads->run_wall, threads->run_sum, threads->run_threads};
    threads->run_threads = 0;
    threads->run_sum = 0;
    if (run.threads == 0)
        return 0;
    return !threads->is_launch ? row_count_run(threads, &run) : ARRAY_PUSH(&threads->launches, run) ? 0 : -ENOMEM;
}

static int row_compare_launches(const void *left_address, const void *right_address) {
    const struct row_launch *left = left_address, *right = right_address;
    return (left->stamp > right->stamp) - (left->stamp < right->stamp);
}

static int row_close_launches(struct row_threads *threads) {
    struct row_launch *parts = threads->launches.items;
    size_t count = threads->launches.count;
    array_sort(parts, count, sizeof *parts, row_compare_launches);
    int status = 0;
    for (size_t i = 0; !status && i < count; i++) {
        if (i + 1 == count || parts[i + 1].stamp != parts[i].stamp)
            status = row_count_run(threads, &parts[i]);
        else
            parts[i + 1] =
                (struct row_launch){parts[i].stamp, fmax(parts[i].wall, parts[i + 1].wall),
                                    parts[i].sum + parts[i + 1].sum, parts[i].threads + parts[i + 1].threads};
    }
    threads->launches.count = 0;
    return status;
}

static int row_feed_threads(struct row_threads *threads, const struct row_feed *feed, double sum) {
    if (threads->run_stamp != feed->run_stamp) {
        if (row_close_run(threads) < 0)
            return -ENOMEM;
        threads->run_stamp = feed->run_stamp;
        threads->is_launch = feed->is_launch;
    }
    if (threads->thread_stamp != feed->thread_stamp) {
        row_close_thread(threads);
        threads->thread_stamp = feed->thread_stamp;
        threads->run_threads++;
    }
    threads->thread_sum += sum;
    threads->some_pooled |= feed->is_pooled;
    return 0;
}

/* Never written. */
static struct row_parts row_undivided = {.threads.most = 1};

struct row *row_make(struct pool *pool, const struct label_set *labels, const struct path *path,
                     const struct metric *metric) {
    struct row *row = pool_allocate(pool, sizeof *row);
    if (row)
        *row = (struct row){labels, path, metric, .outside_total = true, .parts = &row_undivided};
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
    struct row_feed first = {
        .run_stamp = row->run_stamp, .thread_stamp = row->thread_stamp, .is_launch = row->is_launch};
    return row->has_sum ? row_feed_threads(&parts->threads, &first, row->sum.high) : 0;
}

size_t row_walls(const struct row *row, const double **walls) {
    bool is_undivided = row->parts == &row_undivided;
    *walls = is_undivided ? &row->sum.high : row->parts->threads.walls.items;
    return is_undivided ? row->has_sum : row->parts->threads.walls.count;
}

static bool row_is_peak(const struct row *row) {
    return strcmp(row->metric->name, "max_rss") == 0;
}

static void row_grow_member(const struct row *row, struct row_member *member, struct wide part) {
    member->sum = row_is_peak(row) ? wide_of(fmax(member->sum.high, part.high)) : wide_add(member->sum, part);
}

static int row_feed_member(struct row *row, const struct row_feed *feed) {
    const struct distribution *distribution = &feed->measures->distribution;
    struct row_member member = {feed->member,
                                row_is_peak(row) ? wide_of(distribution->max) : distribution->moments.sum};
    size_t count = row->parts->members.count;
    if (count == 0 || row->parts->members.items[count - 1].labels != member.labels)
        return ARRAY_PUSH(&row->parts->members, member) ? 0 : -ENOMEM;
    row_grow_member(row, &row->parts->members.items[count - 1], member.sum);
    return 0;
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
    return 0;
}

int row_feed(struct row *row, const struct row_feed *feed, bool across, struct pool *pool) {
    const struct measures *measures = feed->measures;
    int status = row_feed_measures(row, feed, across, pool);
    if (status)
        return status;
    row->outside_total &= !feed->in_total;
    if (!measures_have_sum(measures))
        return 0;
    bool estimated = measures->distribution.flags & ESTIMATED_SUM;
    bool divides = row->has_sum || estimated || feed->is_recursion || feed->member || feed->is_pooled;
    if (divides && row_own_parts(row, pool) < 0)
        return -ENOMEM;
    struct wide self = measures_self(measures);
    if (!row->has_sum)
        row->run_stamp = feed->run_stamp, row->thread_stamp = feed->thread_stamp, row->is_launch = feed->is_launch;
    row->has_sum = true;
    row->self = wide_add(row->self, self);
    row->share += feed->in_total ? self.high : 0;
    row->self_estimated |= estimated || feed->has_estimated_child;
    if (feed->is_recursion)
        return 0;
    row->sum = wide_add(row->sum, measures->distribution.moments.sum);
    row->sum_estimated |= estimated;
    if (row->parts == &row_undivided)
        return 0;
    row->parts->sum_variance += estimated ? measures->distribution.sum_variance : 0;
    /* Of pooled threads, all that is known is that one was busy for their longest call. */
    status = row_feed_threads(&row->parts->threads, feed,
                              feed->is_pooled ? measures->distribution.max : measures->distribution.moments.sum.high);
    return !status && feed->member ? row_feed_member(row, feed) : status;
}

static int row_compare_members(const void *left_address, const void *right_address) {
    const struct label_set *left = ((const struct row_member *)left_address)->labels;
    const struct label_set *right = ((const struct row_member *)right_address)->labels;
    for (size_t i = 0; left != right && i < left->count && i < right->count; i++) {
        int order = natural_compare(left->items[i].value, right->items[i].value);
        if (order)
            return order;
    }
    return (left->index > right->index) - (left->index < right->index);
}

/* Each member's sum becomes one sample. */
static int row_close_members(struct row *row) {
    struct row_member *members = row->parts->members.items;
    array_sort(members, row->parts->members.count, sizeof *members, row_compare_members);
    size_t count = 1;
    for (size_t i = 1; i < row->parts->members.count; i++) {
        if (members[i].labels == members[count - 1].labels)
            row_grow_member(row, &members[count - 1], members[i].sum);
        else
            members[count++] = members[i];
    }
    row->parts->members.count = count;
    int status = 0;
    for (size_t i = 0; !status && i < count; i++)
        status = distribution_add(&row->measures->distribution, members[i].sum.high, 1);
    if (row_is_peak(row))
        row->sum = row->self = row->measures->distribution.moments.sum;
    return status;
}

int row_close(struct row *row) {
    if (row->parts == &row_undivided)
        return 0;
    if (row_close_run(&row->parts->threads) < 0 || row_close_launches(&row->parts->threads) < 0)
        return -ENOMEM;
    doubles_sort(row->parts->threads.walls.items, row->parts->threads.walls.count);
    int status = row->parts->members.count ? row_close_members(row) : 0;
    for (size_t i = 0; !status && i < row->parts->runs.count; i++)
        status = row_close(row->parts->runs.items[i]);
    return status;
}

void row_free(struct row *row) {
    for (size_t i = 0; i < row->parts->runs.count; i++)
        row_free(row->parts->runs.items[i]);
    if (row->owns_measures)
        distribution_free(&row->measures->distribution);
    free(row->parts->threads.walls.items);
    free(row->parts->threads.launches.items);
    free(row->parts->members.items);
    free(row->parts->runs.items);
}
