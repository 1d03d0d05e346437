#include "profile/distribution.h"

#include <errno.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

enum {
    GRID_DROPPED_BITS = 44,
    TALLIES_SHORT_RUN = 12,
    TALLIES_LEAST_BACKLOG = 64,
    TALLIES_SEARCH_LIMIT = 1 << 14, /* among more, a search mostly fails and misses the cache */
    CONDENSE_SLOTS = 1 << 13,
};

double grid_round(double value) {
    uint64_t bits;
    memcpy(&bits, &value, sizeof bits);
    bits = (bits + (1ULL << (GRID_DROPPED_BITS - 1))) >> GRID_DROPPED_BITS << GRID_DROPPED_BITS;
    double rounded;
    memcpy(&rounded, &bits, sizeof rounded);
    return isnormal(value) && isfinite(rounded) ? rounded : value;
}

/* Joins two settled runs into `items`, where `right` may lie further on, and returns the new length. */
static size_t tallies_join(struct tally *items, size_t left_count, const struct tally *right, size_t right_count,
                           struct tally *spare) {
    memcpy(spare, items, left_count * sizeof *items);
    const struct tally *left = spare, *left_end = spare + left_count, *right_end = right + right_count;
    struct tally *out = items;
    /* Without branches, since which side comes next is a coin toss. */
    while (left < left_end && right < right_end) {
        uint64_t from_left = left->value <= right->value, from_right = right->value <= left->value;
        *out++ = (struct tally){left->value < right->value ? left->value : right->value,
                                (left->count & -from_left) + (right->count & -from_right)};
        left += from_left;
        right += from_right;
    }
    const struct tally *rest = left < left_end ? left : right;
    size_t rest_count = (size_t)((left < left_end ? left_end : right_end) - rest);
    memmove(out, rest, rest_count * sizeof *out);
    return (size_t)(out - items) + rest_count;
}

static size_t tallies_insertion_sort(struct tally *items, size_t count) {
    size_t kept = 0;
    for (size_t index = 0; index < count; index++) {
        struct tally tally = items[index];
        size_t place = kept;
        while (place > 0 && items[place - 1].value > tally.value)
            place--;
        if (place > 0 && items[place - 1].value == tally.value) {
            items[place - 1].count += tally.count;
            continue;
        }
        for (size_t later = kept++; later > place; later--)
            items[later] = items[later - 1];
        items[place] = tally;
    }
    return kept;
}

/* A merge sort that adds up equal values as they meet, so that few distinct values make little work. */
static size_t tallies_sort(struct tally *items, size_t count, struct tally *spare) {
    if (count <= TALLIES_SHORT_RUN)
        return tallies_insertion_sort(items, count);
    size_t half = count / 2, left_count = tallies_sort(items, half, spare);
    return tallies_join(items, left_count, items + half, tallies_sort(items + half, count - half, spare), spare);
}

int distribution_settle(struct distribution *distribution) {
    struct tally *items = distribution->tallies.items;
    size_t count = distribution->tallies.count, settled = distribution->settled;
    if (settled == count)
        return 0;
    if (count <= TALLIES_SHORT_RUN) {
        distribution->tallies.count = distribution->settled = (uint32_t)tallies_insertion_sort(items, count);
        return 0;
    }
    struct tally *spare = malloc((settled > count / 2 ? settled : count / 2) * sizeof *spare);
    if (!spare)
        return -ENOMEM;
    size_t added = tallies_sort(items + settled, count - settled, spare);
    distribution->tallies.count = distribution->settled =
        (uint32_t)tallies_join(items, settled, items + settled, added, spare);
    free(spare);
    return 0;
}

/* Settling once the backlog outgrows the settled part bounds the memory, at a constant share of the time. */
static int distribution_reserve(struct distribution *distribution, size_t extra) {
    size_t backlog = distribution->tallies.count - distribution->settled;
    if (backlog >= TALLIES_LEAST_BACKLOG && backlog >= distribution->settled && distribution_settle(distribution) < 0)
        return -ENOMEM;
    size_t count = distribution->tallies.count + extra;
    return count <= UINT32_MAX && ARRAY_RESERVE(&distribution->tallies, count) ? 0 : -ENOMEM;
}

/* The settled tally of this value, if it is cheap to find. */
static struct tally *distribution_find(const struct distribution *distribution, double value) {
    struct tally *tally = distribution->tallies.items;
    if (distribution->settled == 0 || distribution->settled > TALLIES_SEARCH_LIMIT ||
        value > tally[distribution->settled - 1].value)
        return NULL;
    for (size_t span = distribution->settled; span > 1; span -= span / 2)
        tally += (size_t)(tally[span / 2].value <= value) * (span / 2);
    return tally->value == value ? tally : NULL;
}

int distribution_add_tally(struct distribution *distribution, double value, uint64_t times) {
    if (!isfinite(value))
        return -EDOM;
    if (times == 0)
        return 0;
    struct tally *known = distribution_find(distribution, value);
    if (known) {
        known->count += times;
        return 0;
    }
    if (distribution_reserve(distribution, 1) < 0)
        return -ENOMEM;
    struct tally *items = distribution->tallies.items;
    size_t count = distribution->tallies.count;
    if (count > 0 && items[count - 1].value == value) {
        items[count - 1].count += times;
        return 0;
    }
    if (distribution->settled == count && (count == 0 || items[count - 1].value < value))
        distribution->settled++;
    items[distribution->tallies.count++] = (struct tally){value + 0.0 /* -0 becomes 0 */, times};
    return 0;
}

static void distribution_widen(struct distribution *distribution, double min, double max) {
    if (distribution->moments.count == 0 || min < distribution->min)
        distribution->min = min;
    if (distribution->moments.count == 0 || max > distribution->max)
        distribution->max = max;
}

int distribution_add(struct distribution *distribution, double value, uint64_t times) {
    int status = distribution_add_tally(distribution, value, times);
    if (status < 0 || times == 0)
        return status;
    distribution_widen(distribution, value + 0.0, value + 0.0);
    moments_add(&distribution->moments, value, times);
    return 0;
}

int distribution_add_stored(struct distribution *distribution, const struct stored_tallies *stored) {
    size_t count = distribution->stored ? distribution->stored->count : 0;
    struct stored_list *list = realloc(distribution->stored, sizeof *list + (count + 1) * sizeof *list->items);
    if (!list)
        return -ENOMEM;
    list->items[count] = stored;
    list->count = count + 1;
    distribution->stored = list;
    return 0;
}

int distribution_add_self_times(struct distribution *distribution, const struct self_times *times) {
    if (!times || (times->moments.count == 0 && times->variance == 0))
        return 0;
    if (!distribution->self && !(distribution->self = calloc(1, sizeof *times)))
        return -ENOMEM;
    struct self_times *into = distribution->self;
    into->variance += times->variance;
    if (times->moments.count == 0)
        return 0;
    into->min = into->moments.count && into->min < times->min ? into->min : times->min;
    into->max = into->max > times->max ? into->max : times->max;
    moments_merge(&into->moments, &times->moments);
    return 0;
}

int distribution_merge(struct distribution *into, const struct distribution *from) {
    if (into->moments.count + from->moments.count < into->moments.count)
        return -EOVERFLOW;
    if (distribution_reserve(into, from->tallies.count) < 0)
        return -ENOMEM;
    if (into->tallies.count == 0)
        into->settled = from->settled;
    for (size_t index = 0; index < from->tallies.count; index++)
        into->tallies.items[into->tallies.count++] = from->tallies.items[index];
    for (size_t index = 0; from->stored && index < from->stored->count; index++)
        if (distribution_add_stored(into, from->stored->items[index]) < 0)
            return -ENOMEM;
    if (from->moments.count > 0)
        distribution_widen(into, from->min, from->max);
    moments_merge(&into->moments, &from->moments);
    into->sum_variance += from->sum_variance;
    into->flags |= from->flags;
    return distribution_add_self_times(into, from->self);
}

int distribution_visit(const struct distribution *distribution, tally_visitor *visitor, void *context) {
    if (distribution->tallies.count > 0)
        visitor(context, distribution->tallies.items, distribution->tallies.count);
    int status = 0;
    for (size_t index = 0; status == 0 && distribution->stored && index < distribution->stored->count; index++)
        status = distribution->stored->items[index]->visit(distribution->stored->items[index], visitor, context);
    return status;
}

struct condenser {
    struct distribution *into;
    size_t limit;
    struct tally *slots; /* once on the grid: a slot for each point of 32 octaves, which spares most sorting */
    int status;
};

static void condenser_keep(struct condenser *condenser, struct tally tally) {
    if (condenser->status == 0)
        condenser->status = distribution_add_tally(condenser->into, tally.value, tally.count);
}

static void condenser_add_to_grid(struct condenser *condenser, struct tally tally) {
    double point = grid_round(tally.value);
    uint64_t bits;
    memcpy(&bits, &point, sizeof bits);
    struct tally *slot = &condenser->slots[(bits >> GRID_DROPPED_BITS) % CONDENSE_SLOTS];
    if (slot->value != point) {
        condenser_keep(condenser, *slot);
        *slot = (struct tally){point, 0};
    }
    slot->count += tally.count;
}

static void condenser_check_limit(struct condenser *condenser) {
    if (condenser->slots || condenser->into->settled <= condenser->limit)
        return;
    if (!(condenser->slots = calloc(CONDENSE_SLOTS, sizeof *condenser->slots))) {
        condenser->status = -ENOMEM;
        return;
    }
    struct distribution exact = *condenser->into;
    *condenser->into = (struct distribution){.flags = ESTIMATED_QUANTILES};
    for (size_t index = 0; index < exact.tallies.count; index++)
        condenser_add_to_grid(condenser, exact.tallies.items[index]);
    distribution_free(&exact);
}

static void condenser_visit(void *context, const struct tally *tallies, size_t count) {
    struct condenser *condenser = context;
    for (size_t index = 0; index < count && condenser->status == 0; index++) {
        if (condenser->slots) {
            condenser_add_to_grid(condenser, tallies[index]);
        } else {
            condenser_keep(condenser, tallies[index]);
            condenser_check_limit(condenser);
        }
    }
}

int distribution_condense(struct distribution *into, const struct distribution *from, size_t limit) {
    struct condenser condenser = {.into = into, .limit = limit};
    int status = distribution_visit(from, condenser_visit, &condenser);
    if (status == 0 && (status = distribution_settle(into)) == 0)
        condenser_check_limit(&condenser);
    for (size_t index = 0; condenser.slots && index < CONDENSE_SLOTS; index++)
        condenser_keep(&condenser, condenser.slots[index]);
    free(condenser.slots);
    return status < 0 ? status : condenser.status < 0 ? condenser.status : distribution_settle(into);
}

void distribution_free(struct distribution *distribution) {
    free(distribution->tallies.items);
    free(distribution->stored);
    free(distribution->self);
    *distribution = (struct distribution){0};
}
