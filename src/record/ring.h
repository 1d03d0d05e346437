/* The writer's end of a thread's ring of trace events. */
#ifndef STINT_RECORD_RING_H
#define STINT_RECORD_RING_H

#include "record/recorder.h"

static inline bool ring_is_wanted(void) {
    return recorder->arena.header->tracing;
}

/*
 * Rings take at most half of the arena, so that a timeline never costs the profile its zones. They get smaller as that
 * half fills, so that a run of thousands of short processes still has one for each.
 */
static inline size_t ring_events_affordable(void) {
    size_t used = LOAD(recorder->arena.header->used), eighth = recorder->arena.size / 8;
    for (size_t events = TRACE_RING_EVENTS, eighths = 2; eighths <= 4; events /= 16, eighths++)
        if (used + events * sizeof(struct trace_event) < eighths * eighth)
            return events;
    return 0;
}

static inline void ring_create(struct thread *thread) {
    if (!ring_is_wanted())
        return;
    thread->traces = true;
    uint64_t over_ns = recorder->arena.header->trace_over_ns;
    if (over_ns)
        thread->trace_least_ticks = (uint64_t)((double)over_ns / recorder_tick_ns()) + 1;
    size_t events = ring_events_affordable();
    if (events)
        thread->ring = arena_allocate(&recorder->arena, sizeof *thread->ring + events * sizeof(struct trace_event));
    if (thread->ring)
        thread->ring->mask = events - 1;
    thread->ring_offset = recorder_offset(thread->ring);
}

/* Never waits: an event that finds the ring full is counted instead. */
static inline void ring_push(struct thread *thread, const struct node *node, uint64_t start, uint64_t end) {
    struct trace_ring *ring = thread->ring;
    if (UNLIKELY(end - start < thread->trace_least_ticks) && node->kind != KIND_MARK)
        return;
    if (UNLIKELY(ring && ring->written >= ring->limit))
        ring->limit = LOAD(ring->taken) + ring->mask + 1;
    if (UNLIKELY(!ring || ring->written >= ring->limit)) {
        STORE(thread->untraced, thread->untraced + 1);
        return;
    }
    ring->events[ring->written & ring->mask] = (struct trace_event){start, end, recorder_offset(node), thread->id};
    STORE(ring->written, ring->written + 1);
}

#endif
