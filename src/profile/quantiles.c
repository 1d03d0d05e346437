/*
 * Samples by rank. Tallies that are many or outside memory are never sorted. Each pass over them counts the samples in
 * the buckets of a window, and the next looks only at the buckets that hold a wanted rank, until these are small
 * enough to collect. A few stored ones are read once, and parted round pivots.
 */
#include "profile/distribution.h"

#include "base/doubles.h"
#include "base/random.h"

#include <errno.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

enum {
    SELECT_SORT_LIMIT = 1 << 14,    /* unsorted tallies for which sorting beats narrowing */
    SELECT_PART_LIMIT = 1 << 13,    /* stored samples for which parting does */
    SELECT_BUCKET_BUDGET = 1 << 14, /* for all windows of a pass together, on each of many threads */
    SELECT_COLLECT_BUDGET = 1 << 16,
    SELECT_LEAST_SHARE = 64, /* of either budget, for one window */
    SELECT_FEW_RANKS = 32,
    SELECT_SIEVE_CELLS = 1 << 12,
};

struct wanted_rank {
    uint64_t rank;
    double *value;
};

/* Keys are integers in the order of the doubles that they stand for. */
struct select_bucket {
    uint64_t samples, tallies, low_key, high_key;
};

struct select_window {
    struct select_bucket content;
    uint64_t samples_below;
    const struct wanted_rank *wanted;
    size_t wanted_count;
    /* A pass either counts in buckets or collects. */
    struct select_bucket *buckets;
    uint64_t origin_key;
    size_t bucket_count;
    int shift;
    struct distribution collected;
};

struct select_pass {
    ARRAY(struct select_window) windows; /* in order, and disjoint */
    /* Most keys lie in no window, and the sieve says so without a search. No window is wider than one of its cells. */
    bool sieve[SELECT_SIEVE_CELLS];
    int sieve_shift;
    int status;
};

static double select_value_of(uint64_t key) {
    uint64_t bits = key >> 63 ? key ^ 1ULL << 63 : ~key;
    double value;
    memcpy(&value, &bits, sizeof value);
    return value;
}

static int select_in_memory(struct distribution *distribution, uint64_t below, const struct wanted_rank *wanted,
                            size_t count) {
    int status = distribution_settle(distribution);
    for (size_t index = 0; status == 0 && count > 0 && index < distribution->tallies.count; index++) {
        below += distribution->tallies.items[index].count;
        for (; count > 0 && wanted->rank < below; wanted++, count--)
            *wanted->value = distribution->tallies.items[index].value;
    }
    return status;
}

static inline void select_count(const struct select_window *window, uint64_t key, uint64_t samples) {
    uint64_t index = key > window->origin_key ? (key - window->origin_key) >> window->shift : 0;
    struct select_bucket *bucket = &window->buckets[index < window->bucket_count ? index : window->bucket_count - 1];
    bucket->samples += samples;
    bucket->tallies++;
    bucket->low_key = key < bucket->low_key ? key : bucket->low_key;
    bucket->high_key = key > bucket->high_key ? key : bucket->high_key;
}

static void select_visit_whole(void *context, const struct tally *tallies, size_t count) {
    /* A copy stays in registers. */
    struct select_window window = ((struct select_pass *)context)->windows.items[0];
    for (size_t index = 0; index < count; index++)
        select_count(&window, doubles_key(tallies[index].value), tallies[index].count);
}

static void select_visit(void *context, const struct tally *tallies, size_t count) {
    struct select_pass *pass = context;
    int shift = pass->sieve_shift;
    for (size_t index = 0; index < count; index++) {
        uint64_t key = doubles_key(tallies[index].value);
        if (!pass->sieve[(key >> shift) % SELECT_SIEVE_CELLS])
            continue;
        struct select_window *window = pass->windows.items;
        for (size_t span = pass->windows.count; span > 1; span -= span / 2)
            window += (size_t)(window[span / 2].content.low_key <= key) * (span / 2);
        if (key - window->content.low_key > window->content.high_key - window->content.low_key)
            continue;
        if (window->buckets)
            select_count(window, key, tallies[index].count);
        else if (pass->status == 0)
            pass->status = distribution_add_tally(&window->collected, tallies[index].value, tallies[index].count);
    }
}

static uint64_t select_share(uint64_t wish, uint64_t budget, size_t windows) {
    uint64_t share = wish < budget / windows ? wish : budget / windows;
    return share > SELECT_LEAST_SHARE ? share : SELECT_LEAST_SHARE;
}

static int select_prepare(struct select_window *window, const struct distribution *distribution, size_t windows) {
    /* Sorting a sixty-fourth of the tallies costs about as much as one more pass. */
    uint64_t worth_sorting = distribution->moments.count / 64 + 1024;
    if (window->content.tallies <= select_share(worth_sorting, SELECT_COLLECT_BUDGET, windows))
        return 0;
    uint64_t low = window->content.low_key, high = window->content.high_key;
    if (high - low == UINT64_MAX && distribution->min < distribution->max) {
        /* Only a hint for the first pass: what lies outside goes to the first or the last bucket. */
        low = doubles_key(distribution->min);
        high = doubles_key(distribution->max);
    }
    window->origin_key = low;
    window->bucket_count = select_share(window->content.tallies / 8, SELECT_BUCKET_BUDGET, windows);
    while ((high - low) >> window->shift >= window->bucket_count)
        window->shift++;
    if (!(window->buckets = malloc(window->bucket_count * sizeof *window->buckets)))
        return -ENOMEM;
    for (size_t index = 0; index < window->bucket_count; index++)
        window->buckets[index] = (struct select_bucket){.low_key = UINT64_MAX};
    return 0;
}

/* Answers the ranks whose bucket holds one value, and gives each other wanted bucket a window in `next`. */
static int select_narrow(const struct select_window *window, struct select_pass *next) {
    const struct wanted_rank *wanted = window->wanted, *end = wanted + window->wanted_count;
    uint64_t below = window->samples_below;
    for (size_t index = 0; wanted < end && index < window->bucket_count; index++) {
        struct select_window part = {.content = window->buckets[index], .samples_below = below, .wanted = wanted};
        for (below += part.content.samples; wanted < end && wanted->rank < below; wanted++, part.wanted_count++)
            *wanted->value = select_value_of(part.content.low_key);
        if (part.wanted_count > 0 && part.content.low_key < part.content.high_key && !ARRAY_PUSH(&next->windows, part))
            return -ENOMEM;
    }
    return 0;
}

static tally_visitor *select_choose_visitor(struct select_pass *pass) {
    const struct select_window *first = pass->windows.items, *end = first + pass->windows.count;
    if (first->buckets && first->content.high_key - first->content.low_key == UINT64_MAX)
        return select_visit_whole;
    for (const struct select_window *window = first; window < end; window++)
        while (pass->sieve_shift < 63 && (window->content.high_key - window->content.low_key) >> pass->sieve_shift)
            pass->sieve_shift++;
    for (const struct select_window *window = first; window < end; window++) {
        pass->sieve[(window->content.low_key >> pass->sieve_shift) % SELECT_SIEVE_CELLS] = true;
        pass->sieve[(window->content.high_key >> pass->sieve_shift) % SELECT_SIEVE_CELLS] = true;
    }
    return select_visit;
}

/* Replaces the windows of `pass` with those of the next, which are none after a failure. */
static int select_run_pass(struct select_pass *pass, const struct distribution *distribution) {
    int status = 0;
    for (size_t index = 0; status == 0 && index < pass->windows.count; index++)
        status = select_prepare(&pass->windows.items[index], distribution, pass->windows.count);
    if (status == 0 && (status = distribution_visit(distribution, select_choose_visitor(pass), pass)) == 0)
        status = pass->status;
    struct select_pass next = {0};
    for (size_t index = 0; index < pass->windows.count; index++) {
        struct select_window *window = &pass->windows.items[index];
        if (status == 0 && window->buckets)
            status = select_narrow(window, &next);
        else if (status == 0)
            status = select_in_memory(&window->collected, window->samples_below, window->wanted, window->wanted_count);
        free(window->buckets);
        distribution_free(&window->collected);
    }
    free(pass->windows.items);
    *pass = next;
    return status;
}

static int select_by_narrowing(const struct distribution *distribution, const struct wanted_rank *wanted,
                               size_t count) {
    uint64_t samples = distribution->moments.count;
    struct select_window whole = {
        .content = {samples, samples, 0, UINT64_MAX}, .wanted = wanted, .wanted_count = count};
    struct select_pass pass = {0};
    int status = ARRAY_PUSH(&pass.windows, whole) ? 0 : -ENOMEM;
    while (status == 0 && pass.windows.count > 0)
        status = select_run_pass(&pass, distribution);
    free(pass.windows.items);
    return status;
}

/* Uses up `tallies`, and has as much room in `spare`. No branch depends on a value, since each would be a coin toss. */
static void select_around_pivot(struct tally *tallies, size_t count, struct tally *spare, uint64_t below,
                                const struct wanted_rank *wanted, const struct wanted_rank *end) {
    for (uint64_t seed = count; wanted < end && count > 0;) {
        double pivot = tallies[random_below(&seed, count)].value;
        size_t lower = 0, higher = 0;
        uint64_t under = below, up_to = below;
        for (size_t index = 0; index < count; index++) {
            struct tally tally = tallies[index];
            uint64_t is_lower = tally.value < pivot;
            uint64_t is_higher = tally.value > pivot;
            spare[lower] = tally;
            tallies[higher] = tally;
            lower += is_lower;
            higher += is_higher;
            under += tally.count & -is_lower;
            up_to += tally.count & (is_higher - 1);
        }
        const struct wanted_rank *first = wanted;
        while (wanted < end && wanted->rank < under)
            wanted++;
        select_around_pivot(spare, lower, tallies + higher, below, first, wanted);
        for (; wanted < end && wanted->rank < up_to; wanted++)
            *wanted->value = pivot;
        below = up_to;
        count = higher;
    }
}

static void select_gather(void *context, const struct tally *tallies, size_t count) {
    struct tally **end = context;
    *end = mempcpy(*end, tallies, count * sizeof *tallies);
}

static int select_by_parting(const struct distribution *distribution, const struct wanted_rank *wanted, size_t count) {
    struct tally *tallies = malloc(2 * distribution->moments.count * sizeof *tallies), *end = tallies;
    int status = tallies ? distribution_visit(distribution, select_gather, &end) : -ENOMEM;
    if (status == 0)
        select_around_pivot(tallies, (size_t)(end - tallies), end, 0, wanted, wanted + count);
    free(tallies);
    return status;
}

static int select_compare_ranks(const void *left, const void *right) {
    const struct wanted_rank *first = left, *second = right;
    return (first->rank > second->rank) - (first->rank < second->rank);
}

/* A point of the grid can lie just outside the samples, whose extremes are known better. */
static double select_within_extremes(const struct distribution *distribution, uint64_t rank, double value) {
    if (!(distribution->flags & ESTIMATED_QUANTILES) || distribution->flags & ESTIMATED_SUM || isnan(value))
        return value;
    if (rank == 0 || value < distribution->min)
        return distribution->min;
    return rank == distribution->moments.count - 1 || value > distribution->max ? distribution->max : value;
}

int distribution_select(struct distribution *distribution, const uint64_t *ranks, size_t count, double *values) {
    for (size_t index = 0; index < count; index++)
        values[index] = NAN;
    if (count == 0 || distribution->moments.count == 0 || distribution->flags & TOTALS_ONLY)
        return 0;
    struct wanted_rank few[SELECT_FEW_RANKS], *wanted = count <= COUNT_OF(few) ? few : calloc(count, sizeof *wanted);
    if (!wanted)
        return -ENOMEM;
    bool ordered = true;
    for (size_t index = 0; index < count; index++) {
        wanted[index] = (struct wanted_rank){ranks[index], &values[index]};
        ordered &= index == 0 || ranks[index - 1] <= ranks[index];
    }
    if (!ordered)
        qsort(wanted, count, sizeof *wanted, select_compare_ranks);
    int status;
    if (!distribution->stored && distribution->tallies.count - distribution->settled <= SELECT_SORT_LIMIT)
        status = select_in_memory(distribution, 0, wanted, count);
    else if (distribution->moments.count <= SELECT_PART_LIMIT)
        status = select_by_parting(distribution, wanted, count);
    else
        status = select_by_narrowing(distribution, wanted, count);
    for (size_t index = 0; index < count; index++)
        values[index] = select_within_extremes(distribution, ranks[index], values[index]);
    if (wanted != few)
        free(wanted);
    return status;
}

/* Where a fraction falls among the ranks from 0 to `last`. */
static double quantile_position(double fraction, uint64_t last) {
    double position = fraction * (double)last, whole = round(position);
    /* 0.29 * 100 is not quite 29, and must not take in a trace of the sample before. */
    return fabs(position - whole) <= 0x1p-52 * position ? whole : position;
}

static double quantile_between(double lower, double upper, double share) {
    if (share == 0 || lower == upper)
        return lower;
    double gap = upper - lower;
    return share != 0.5 && isfinite(gap) ? lower + share * gap : (1 - share) * lower + share * upper;
}

int distribution_quantiles(struct distribution *distribution, const double *fractions, size_t count, double *values) {
    uint64_t few_ranks[SELECT_FEW_RANKS] = {0};
    double few_samples[SELECT_FEW_RANKS];
    bool few = 2 * count <= SELECT_FEW_RANKS;
    uint64_t *ranks = few ? few_ranks : calloc(count, 2 * sizeof *ranks);
    double *samples = few ? few_samples : calloc(count, 2 * sizeof *samples);
    uint64_t last = distribution->moments.count > 0 ? distribution->moments.count - 1 : 0;
    for (size_t index = 0; ranks && index < count; index++) {
        double position = quantile_position(fractions[index], last);
        uint64_t lower = position < (double)last ? (uint64_t)fmax(position, 0) : last;
        ranks[2 * index] = lower;
        ranks[2 * index + 1] = lower + (lower < last && position > (double)lower);
    }
    int status = ranks && samples ? distribution_select(distribution, ranks, 2 * count, samples) : -ENOMEM;
    for (size_t index = 0; status == 0 && index < count; index++) {
        double share = quantile_position(fractions[index], last) - (double)ranks[2 * index];
        values[index] = quantile_between(samples[2 * index], samples[2 * index + 1], share);
    }
    if (!few) {
        free(ranks);
        free(samples);
    }
    return status;
}
