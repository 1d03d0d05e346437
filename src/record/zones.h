/* The fast path of a zone. Each step either finishes, or has changed nothing and says so. */
#ifndef STINT_RECORD_ZONES_H
#define STINT_RECORD_ZONES_H

#include "record/nodes.h"
#include "record/samples.h"

#define FAST_PATH static inline __attribute__((always_inline))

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
    if (UNLIKELY(zone->node.head.attention))
        return false;
    uint64_t ticks = now - zone->start;
    uint16_t *bucket = zone_parked_bucket(zone);
    if (UNLIKELY(!bucket || *bucket == BUCKET_FULL || (int64_t)ticks < 0))
        return false;
    STORE(*bucket, (uint16_t)(*bucket + 1));
    zone_commit(zone, ticks);
    STORE(zone->node.parent->inner, zone->node.parent->inner + ticks);
    return true;
}

#endif
