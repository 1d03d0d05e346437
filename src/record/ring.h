/* The writer's end of a thread's ring of trace events. */
#ifndef STINT_RECORD_RING_H
#define STINT_RECORD_RING_H

#include "record/recorder.h"

static inline bool ring_is_wanted(void) {
    return recorder->arena.header->tracing;
}

/* Rings take at most half of the arena, so that a timeline never costs the profile its zones. */
static inline void ring_create(struct thread *thread) {
    if (!ring_is_wanted())
        return;
    thread->traces = true;
    if (LOAD(recorder->arena.header->used) + sizeof *thread->ring < recorder->arena.size / 2)
        thread->ring = arena_allocate(&recorder->arena, sizeof *thread->ring);
    thread->ring_offset = recorder_offset(thread->ring);
}

/* Never waits: an event that finds the ring full is counted instead. */
static inline void ring_push(struct thread *thread, const struct node *node, uint64_t start, uint64_t end) {
    struct trace_ring *ring = thread->ring;
    if (UNLIKELY(ring && ring->written == ring->limit))
        ring->limit = LOAD(ring->taken) + TRACE_RING_EVENTS;
    if (UNLIKELY(!ring || ring->written == ring->limit)) {
        STORE(thread->untraced, thread->untraced + 1);
        return;
    }
    ring->events[ring->written % TRACE_RING_EVENTS] = (struct trace_event){start, end, recorder_offset(node)};
    STORE(ring->written, ring->written + 1);
}

#endif
