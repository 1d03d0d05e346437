/* The parts of probe.h that are inline. A probe_thread is a struct thread, and so on for names and nodes. */
#ifndef STINT_RECORD_PROBE_INLINE_H
#define STINT_RECORD_PROBE_INLINE_H

#include "os/signal_stack.h"
#include "record/calibration.h"
#include "record/hot.h"
#include "record/nodes.h"
#include "record/ring.h"
#include "record/samples.h"
#include "record/threads.h"

#define THREAD(handle) ((struct thread *)(handle))
#define NODE(handle) ((struct node *)(handle))
#define NAME(handle) ((const struct name *)(handle))
#define ZONE_HANDLE(node) ((struct probe_zone *)(node))

FAST_PATH struct probe_thread *probe_thread(void) {
    return (struct probe_thread *)thread_self();
}

FAST_PATH bool probe_is_paused(const struct probe_thread *thread) {
    return thread_is_paused(THREAD(thread));
}

FAST_PATH uint64_t probe_now(const struct probe_thread *thread) {
    return thread_ticks(THREAD(thread));
}

FAST_PATH uint64_t probe_reset_time(void) {
    return LOAD(recorder->reset_ticks);
}

struct node *open_timed(struct thread *thread, const struct name *name);

FAST_PATH struct probe_zone *probe_open(struct probe_thread *thread, const struct probe_name *name) {
    if (name && NAME(name)->kind == KIND_HOT)
        return ZONE_HANDLE(hot_open(THREAD(thread), NAME(name), (struct call){.is_block = true}));
    return ZONE_HANDLE(open_timed(THREAD(thread), NAME(name)));
}

/* A tap's zone has no frame that the recorder knows, so it is never taken for one that longjmp has left. */
FAST_PATH bool probe_try_open(const struct probe_name *name, struct probe_zone **zone) {
    struct thread *thread = thread_unchecked();
    if (UNLIKELY(!thread_is_plain(thread)))
        return false;
    struct node *node = node_find_child(current_node(thread), NAME(name));
    *zone = ZONE_HANDLE(node);
    if (UNLIKELY(!node))
        return false;
    if (node->kind == KIND_ZONE) {
        zone_push(thread, (struct zone *)node, FRAME_UNKNOWN);
        zone_set_start((struct zone *)node, counter_read());
        return true;
    }
    if (UNLIKELY(node->head.tally + 1 >= node->head.due))
        return false;
    STORE(node->head.tally, node->head.tally + 1);
    set_current_node(thread, node);
    return true;
}

/* A hot zone's timed call ends here too: whatever ran before the clock is read would count for all its calls. */
FAST_PATH bool probe_try_close(struct probe_zone *handle) {
    struct thread *thread = thread_unchecked();
    struct zone *zone = (struct zone *)handle;
    struct node *node = &zone->node;
    if (UNLIKELY(!thread_is_plain(thread) || current_node(thread) != node))
        return false;
    if (node->kind == KIND_HOT) {
        if (UNLIKELY(node->head.tally >= node->head.due ||
                     node->head.attention & (ATTEND_FIRST | ATTEND_SKIP | ATTEND_IGNORED | ATTEND_TAP))) {
            nesting_close(thread, counter_read_fenced());
            return true;
        }
    } else {
        uint64_t now = counter_read();
        if (UNLIKELY(!zone_try_finish(zone, now)))
            return false;
        if (UNLIKELY(thread->traces))
            ring_push(thread, node, zone->start, now);
    }
    set_current_node(thread, node->parent);
    return true;
}

FAST_PATH struct probe_zone *probe_current(const struct probe_thread *thread) {
    return ZONE_HANDLE(current_node(THREAD(thread)));
}

FAST_PATH struct probe_zone *probe_root(const struct probe_thread *thread) {
    return ZONE_HANDLE(THREAD(thread)->root);
}

FAST_PATH struct probe_zone *probe_parent(const struct probe_zone *zone) {
    return ZONE_HANDLE(NODE(zone)->parent);
}

FAST_PATH const struct probe_name *probe_name_of(const struct probe_zone *zone) {
    return recorder_at(NODE(zone)->name);
}

FAST_PATH uint64_t probe_start_of(const struct probe_zone *zone) {
    return kind_is_zone(NODE(zone)->kind) ? ((const struct zone *)zone)->start : 0;
}

FAST_PATH bool probe_is_skipped(const struct probe_zone *zone) {
    return NODE(zone)->head.attention & ATTEND_SKIP;
}

FAST_PATH void probe_calibrate(struct probe_thread *thread, const struct probe_name *name,
                               probe_calibration *calibration) {
    if (name)
        calibrate(THREAD(thread), NAME(name), calibration);
}

FAST_PATH void probe_set_cost(struct probe_zone *zone, const probe_calibration *calibration) {
    if (zone && kind_is_zone(NODE(zone)->kind))
        STORE(((struct zone *)zone)->cost, LOAD(calibration->cost));
}

FAST_PATH uint64_t probe_begin_overhead(const struct probe_thread *thread) {
    return overhead_begin(THREAD(thread));
}

FAST_PATH void probe_end_overhead(struct probe_thread *thread, uint64_t start) {
    overhead_end(THREAD(thread), start);
}

/* As node_child, without a call where the child exists. */
FAST_PATH struct node *node_child_quickly(struct thread *thread, struct node *owner, const struct name *name) {
    struct node *child = name ? node_find_child(owner, name) : NULL;
    return UNLIKELY(!child) ? node_child(thread, owner, name) : child;
}

FAST_PATH void probe_count(struct probe_thread *thread, struct probe_zone *zone, const struct probe_name *counter,
                           int64_t amount) {
    struct node *node = zone ? node_child_quickly(THREAD(thread), NODE(zone), NAME(counter)) : NULL;
    if (node)
        STORE(node->head.tally, (int64_t)((uint64_t)node->head.tally + (uint64_t)amount));
}

FAST_PATH void probe_value(struct probe_thread *thread, struct probe_zone *zone, const struct probe_name *value,
                           double number, uint64_t times) {
    if (!zone || !times || probe_is_skipped(zone))
        return;
    struct value *node = (struct value *)node_child_quickly(THREAD(thread), NODE(zone), NAME(value));
    if (node && times % 2 == 0)
        value_add(node, number, 1);
    if (node)
        value_add(node, number, times % 2 ? times : times - 1);
}

FAST_PATH void probe_items(struct probe_zone *zone, uint64_t items) {
    if (zone)
        STORE(NODE(zone)->head.items, NODE(zone)->head.items + items);
}

FAST_PATH void guard_set(struct probe_guard *guard, const void *stack_pointer) {
    __atomic_signal_fence(__ATOMIC_SEQ_CST);
    guard->held_at = (uintptr_t)stack_pointer;
    __atomic_signal_fence(__ATOMIC_SEQ_CST);
}

FAST_PATH bool probe_guard_enter(struct probe_guard *guard, const void *stack_pointer) {
    if (UNLIKELY(guard->held_at) && ((uintptr_t)stack_pointer < guard->held_at || signal_stack_is_in_use()))
        return false;
    guard_set(guard, stack_pointer);
    return true;
}

FAST_PATH bool probe_guard_try(struct probe_guard *guard, const void *stack_pointer) {
    if (UNLIKELY(guard->held_at))
        return false;
    guard_set(guard, stack_pointer);
    return true;
}

FAST_PATH void probe_guard_leave(struct probe_guard *guard) {
    guard_set(guard, NULL);
}

/* The tree is the only stack of states: a node's frame says which state it is. */
FAST_PATH uint64_t frame_of_state(unsigned state) {
    return FRAME_STATE_OVER + 1 + state;
}

struct node *state_open_slowly(struct thread *thread, const struct name *name);
void state_leave_slowly(struct thread *thread, unsigned state, uint64_t now);

FAST_PATH struct probe_zone *probe_enter_state(struct probe_thread *handle, unsigned state,
                                               const struct probe_name *name, uint64_t now) {
    struct thread *thread = THREAD(handle);
    struct node *node =
        name && !STINT_LOAD_(thread->head.state) ? node_find_child(current_node(thread), NAME(name)) : NULL;
    if (UNLIKELY(!node) && !(node = state_open_slowly(thread, NAME(name))))
        return NULL;
    node->frame = frame_of_state(state);
    zone_set_start((struct zone *)node, now);
    set_current_node(thread, node);
    return ZONE_HANDLE(node);
}

FAST_PATH bool probe_is_in_state(const struct probe_thread *thread, unsigned state) {
    return current_node(THREAD(thread))->frame == frame_of_state(state);
}

FAST_PATH bool state_try_finish(struct zone *zone, uint64_t now) {
    if (zone->node.inner) {
        if (UNLIKELY(!zone_totals(zone)->inner))
            return false;
        zone_prepare_self(zone, now - zone->start);
    }
    return zone_try_finish(zone, now);
}

FAST_PATH void probe_leave_state(struct probe_thread *handle, unsigned state, uint64_t now) {
    struct thread *thread = THREAD(handle);
    struct zone *zone = (struct zone *)current_node(thread);
    if (UNLIKELY(!probe_is_in_state(handle, state) || thread->traces || STINT_LOAD_(thread->head.state) ||
                 !state_try_finish(zone, now)))
        state_leave_slowly(thread, state, now);
    else
        set_current_node(thread, zone->node.parent);
}

FAST_PATH void probe_adopt(struct probe_thread *handle, const struct probe_zone *context, struct probe_adoption *last) {
    struct thread *thread = THREAD(handle);
    if (last->adopted && !recorder->skip && last->context == context &&
        NODE(last->adopted)->parent == current_node(thread)) {
        set_current_node(thread, NODE(last->adopted));
    } else if (NODE(context)->kind != KIND_ROOT) {
        stint_adopt(context);
        *last =
            (struct probe_adoption){context, current_node(thread)->kind == KIND_ADOPTED ? probe_current(handle) : NULL};
    }
}

FAST_PATH void probe_end_adoption(struct probe_thread *thread, uint64_t now) {
    if (current_node(THREAD(thread))->kind == KIND_ADOPTED)
        nesting_close(THREAD(thread), now);
}

/* What a second call of the same node would overwrite. */
struct suspended_zone {
    struct zone *zone, *timed_into;
    uint64_t frame, start, shown_start;
    uint32_t attention;
    uint64_t inner; /* what the open call's children have taken so far */
    const struct node *scope;
};

FAST_PATH struct probe_suspension probe_suspend(struct probe_thread *handle, probe_suspended_zones *zones,
                                                const struct probe_zone *outermost, uint64_t now) {
    struct thread *thread = THREAD(handle);
    struct probe_suspension suspension = {probe_current(handle), zones->count, now};
    for (struct node *node = current_node(thread); node != NODE(outermost)->parent; node = node->parent) {
        struct zone *zone = (struct zone *)node;
        if (!node ||
            (kind_is_zone(node->kind) &&
             !ARRAY_PUSH(zones, (struct suspended_zone){zone, zone->timed_into, node->frame, zone->start,
                                                        zone->shown_start, node->head.attention,
                                                        node->inner - zone_totals(zone)->inner, zone->scope}))) {
            zones->count = suspension.first;
            return (struct probe_suspension){0};
        }
    }
    for (size_t i = suspension.first; i < zones->count; i++) {
        struct zone *zone = zones->items[i].zone;
        STORE(zone->node.inner, zone->node.inner - zones->items[i].inner);
        zone->scope = NULL;
        if (UNLIKELY(thread->traces))
            zone->shown_start = 0;
    }
    set_current_node(thread, NODE(outermost)->parent);
    return suspension;
}

FAST_PATH void probe_resume(struct probe_thread *thread, probe_suspended_zones *zones,
                            const struct probe_suspension *suspension, uint64_t now) {
    if (!suspension->current)
        return;
    for (size_t i = suspension->first; i < zones->count; i++) {
        const struct suspended_zone *saved = &zones->items[i];
        struct zone *zone = saved->zone;
        zone->timed_into = saved->timed_into;
        zone->node.frame = saved->frame;
        zone->scope = saved->scope;
        STORE(zone->node.inner, zone->node.inner + saved->inner);
        zone->node.head.attention |= saved->timed_into ? ATTEND_TAP : saved->attention & ATTEND_TAP;
        zone_set_start(zone, saved->start + (now - suspension->start));
        if (UNLIKELY(THREAD(thread)->traces)) {
            zone->shown_start = saved->shown_start ? saved->shown_start : saved->start;
            zone->node.head.attention |= ATTEND_TAP;
        }
    }
    zones->count = suspension->first;
    set_current_node(THREAD(thread), NODE(suspension->current));
}

#endif
