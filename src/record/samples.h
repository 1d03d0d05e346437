/* Adding one sample to a zone or to a value. */
#ifndef STINT_RECORD_SAMPLES_H
#define STINT_RECORD_SAMPLES_H

#include "arena/layout.h"

#include <string.h>

static inline uint32_t bucket_of(uint64_t ticks) {
    uint32_t shift = 57 - (uint32_t)__builtin_clzll(ticks | PAGE_BUCKETS);
    return shift * PAGE_BUCKETS + (uint32_t)(ticks >> shift);
}

/* Within 0.78% of all that fall into the bucket. */
static inline double bucket_middle(uint32_t bucket) {
    uint32_t shift = bucket < 2 * PAGE_BUCKETS ? 0 : bucket / PAGE_BUCKETS - 1;
    return (double)((uint64_t)(bucket - shift * PAGE_BUCKETS) << shift) + (double)((UINT64_C(1) << shift) - 1) / 2;
}

static inline struct zone_totals *zone_totals(struct zone *zone) {
    return &zone->totals[zone->count & 1];
}

/* The parked duration's bucket, or NULL if it has no page yet. */
static inline uint16_t *zone_parked_bucket(struct zone *zone) {
    uint32_t bucket = bucket_of(zone_totals(zone)->parked);
    int32_t distance = zone->pages[bucket / PAGE_BUCKETS];
    return UNLIKELY(!distance) ? NULL : (uint16_t *)((char *)zone + distance) + bucket % PAGE_BUCKETS;
}

static inline void tick_sums_add(struct tick_sums *into, const struct tick_sums *from, uint64_t ticks) {
    unsigned __int128 squares = ((unsigned __int128)from->squares_high << 64 | from->squares_low);
    squares += (unsigned __int128)ticks * ticks;
    STORE(into->sum, from->sum + ticks);
    STORE(into->squares_low, (uint64_t)squares);
    STORE(into->squares_high, (uint64_t)(squares >> 64));
}

/*
 * Folds the zone's previous duration and parks the new one. Folding the new one would have to wait for the clock, which
 * costs a quarter more; this way the work is done while the clock is being read.
 */
static inline void zone_commit(struct zone *zone, uint64_t ticks) {
    uint64_t count = zone->count;
    struct zone_totals *old = &zone->totals[count & 1], *spare = &zone->totals[~count & 1];
    uint64_t previous = old->parked;
    STORE(zone->min, previous < zone->min ? previous : zone->min);
    STORE(zone->max, previous > zone->max ? previous : zone->max);
    tick_sums_add(&spare->folded, &old->folded, previous);
    STORE(spare->inner, zone->node.inner);
    STORE(spare->items, zone->node.head.items);
    STORE(spare->parked, ticks);
    STORE(zone->count, count + 1);
}

/* The whole job, with every rare case: a first pass, a new page, a full bucket. */
void zone_add(struct zone *zone, uint64_t ticks);
void zone_clear(struct zone *zone);
/* Keeps, or takes back, what the open call has added to `inner` and `items`. */
void zone_keep_call(struct zone *zone);
void zone_undo_call(struct zone *zone);

/* `number` is finite, and `times` is odd, since the low bit of the count picks the valid totals. */
void value_add(struct value *value, double number, uint64_t times);
void value_clear(struct value *value);

/* A double has 52 stored bits, of which a bucket keeps 6. */
enum { VALUE_DROPPED_BITS = 46 };

/* The number that a value page's bucket stands for. */
static inline double value_bucket_number(uint32_t key, uint32_t bucket) {
    uint64_t bits = ((uint64_t)key * PAGE_BUCKETS + bucket) << VALUE_DROPPED_BITS;
    double number = 0;
    memcpy(&number, &bits, sizeof number);
    return number;
}

#endif
