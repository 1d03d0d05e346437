/*
 * The fast path by which a call gets into its zone's record. The order of its stores is what readers rely on, and a
 * reader runs it on spare records to learn what a zone costs. Each step either finishes, or changes nothing and says
 * so.
 */
#ifndef STINT_ARENA_CALLS_H
#define STINT_ARENA_CALLS_H

#include "arena/buckets.h"

#define FAST_PATH static inline __attribute__((always_inline))
#define SLOW_PATH static __attribute__((noinline))

static inline struct node *current_node(const struct thread *thread) {
    return (struct node *)thread->head.current;
}

static inline void set_current_node(struct thread *thread, struct node *node) {
    STORE(thread->head.current, &node->head);
}

/* A reader may look at it meanwhile, but relies on no order. */
static inline void zone_set_start(struct zone *zone, uint64_t ticks) {
    __atomic_store_n(&zone->start, ticks, __ATOMIC_RELAXED);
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

/* `into` may be `from`. */
FAST_PATH void self_totals_fold(struct self_totals *into, const struct self_totals *from) {
    uint64_t self = (int64_t)from->parked > 0 ? from->parked : 0;
    tick_sums_add(&into->folded, &from->folded, self);
    STORE(into->min, from->min < self ? from->min : self);
    STORE(into->max, from->max > self ? from->max : self);
}

/* For a zone that has had a child before this call. Comes before zone_commit, whose count then makes it valid. */
FAST_PATH void zone_prepare_self(struct zone *zone, uint64_t ticks) {
    struct self_totals *spare = &zone->self[~zone->count & 1];
    self_totals_fold(spare, &zone->self[zone->count & 1]);
    STORE(spare->parked, ticks - (zone->node.inner - zone_totals(zone)->inner));
}

FAST_PATH bool thread_is_plain(const struct thread *thread) {
    return !UNLIKELY(STINT_LOAD_(thread->head.state) | thread->clock_kind);
}

FAST_PATH void zone_push(struct thread *thread, struct zone *zone, uint64_t frame) {
    /* The end reads these one after another; among many zones, each would be a cache miss of its own. */
    __builtin_prefetch(&zone->count);
    __builtin_prefetch(&zone->totals[1]);
    __builtin_prefetch(zone->pages);
    zone->node.frame = frame;
    set_current_node(thread, &zone->node);
}

/* `zone` is the open node, of any kind. The caller makes another node the open one. */
FAST_PATH bool zone_try_finish(struct zone *zone, uint64_t now) {
    if (UNLIKELY(zone->node.head.attention & ~(uint32_t)ATTEND_TAG))
        return false;
    uint64_t ticks = now - zone->start;
    uint16_t *bucket = zone_parked_bucket(zone);
    /* Where the clock has stepped back, the ticks are above any floor too. */
    if (UNLIKELY(!bucket || *bucket == BUCKET_FULL || ticks > zone->slow_floor))
        return false;
    STORE(*bucket, (uint16_t)(*bucket + 1));
    zone->node.head.attention = 0;
    zone_commit(zone, ticks);
    STORE(zone->node.parent->inner, zone->node.parent->inner + ticks);
    return true;
}

#endif
