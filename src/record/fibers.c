#include "record/fibers.h"

#include "os/stack.h"
#include "record/nesting.h"
#include "record/nodes.h"
#include "record/phases.h"
#include "record/ring.h"
#include "record/samples.h"
#include "record/slowest/keep.h"
#include "record/threads.h"

#include <stdlib.h>

/* In a shared arena, a forked child must leave its parent's nodes alone. */
static bool is_of_this_process(const struct node *node) {
    return recorder_offset(node) > recorder_offset(LOAD(recorder->process));
}

void crossing_note_block(struct node *node) {
    if (kind_is_zone(node->kind) && !LOAD(node->may_lack_block) && is_of_this_process(node))
        STORE(node->has_crossed, true);
}

static bool is_off_thread_stack(uintptr_t one, uintptr_t other) {
    static STINT_THREAD_LOCAL_ struct stack_bounds stack;
    if (!stack_holds(stack, one) || !stack_holds(stack, other))
        stack = stack_of_thread();
    return stack.size && (!stack_holds(stack, one) || !stack_holds(stack, other));
}

/*
 * Within the thread's own stack, a begin and its end may lie far apart for good reasons. A fiber's stack can still be
 * a local array, and then two zones take each other's ends.
 */
void crossing_check_end(struct node *node, uintptr_t address) {
    if (!kind_is_zone(node->kind) || !node->head.due || node_began_within(node, address, SAME_STACK_BYTES) ||
        LOAD(node->has_crossed))
        return;
    struct node *stray = (struct node *)((struct zone *)node)->stray;
    bool has_swapped = stray && node_began_within(stray, address, SAME_PLACE_BYTES);
    if (has_swapped)
        STORE(stray->has_crossed, true);
    if (has_swapped || is_off_thread_stack(address, (uintptr_t)node->head.due))
        STORE(node->has_crossed, true);
    for (struct node *outer = node->parent; outer; outer = outer->parent)
        if (kind_is_zone(outer->kind) && !outer->frame && node_began_within(outer, address, SAME_PLACE_BYTES))
            ((struct zone *)outer)->stray = node;
}

/* An open call, apart from its node, which other calls use meanwhile. */
struct suspended_call {
    struct node *node;
    const struct node *scope; /* NULL unless it is a block's */
    uint64_t start, ticks, inner, items;
    struct phase_usage usage;
    struct tag tag;
    uint32_t ignored, first;
    bool is_zone; /* else an adoption, or what cannot be suspended */
};

struct suspension {
    uint64_t reset_ticks;
    size_t count;
    struct suspended_call calls[]; /* innermost first */
};

/* A tap's zones stay with the thread. A hot zone has no start to go on from. */
static bool can_be_suspended(const struct node *node) {
    return (node->kind == KIND_ZONE || node->kind == KIND_PHASE) && node->frame != FRAME_UNKNOWN;
}

static struct suspended_call suspend_call(struct thread *thread, struct zone *zone, uint64_t now) {
    struct node *node = &zone->node;
    struct suspended_call call = {.node = node,
                                  .scope = !node->frame  ? NULL
                                           : zone->scope ? zone->scope
                                                         : node,
                                  .start = zone->first_start ? zone->first_start : zone->start,
                                  .ticks = (int64_t)(now - zone->start) > 0 ? now - zone->start : 0,
                                  .inner = node->inner - zone_totals(zone)->inner,
                                  .items = node->head.items - zone_totals(zone)->items,
                                  .tag = node_tag(node),
                                  .ignored = node->ignored,
                                  .first = node->head.attention & ATTEND_FIRST,
                                  .is_zone = true};
    if (node->kind == KIND_PHASE)
        call.usage = phase_suspend(thread, (struct phase *)zone, call.ticks);
    if (thread->traces && !(node->head.attention & ATTEND_SKIP))
        ring_push(thread, node, zone->shown_start ? zone->shown_start : zone->start, zone->start + call.ticks);
    zone_undo_call(zone);
    node->head.attention &= ~call.first;
    __atomic_fetch_add(&node->suspended, 1, __ATOMIC_RELAXED);
    return call;
}

/* A tap's call lacks no end: it counts as one that is never resumed. */
static void drop_call(struct thread *thread, struct node *node) {
    nesting_reach(thread, node->parent);
    if (node->kind != KIND_ZONE)
        return;
    STORE(node->abandoned, node->abandoned - 1);
    if (__atomic_fetch_add(&node->suspended, 1, __ATOMIC_RELAXED) == 0)
        thread_warn(thread, "stint_suspend cannot take the calls of a tap such as --functions along, so they have no "
                            "time, and a zone that was resumed may have several rows");
}

void *stint_suspend(void) {
    struct thread *thread = thread_self();
    size_t count = 0, depth = 1;
    for (const struct node *node = thread ? current_node(thread) : NULL; node && !frame_is_state(node->frame);
         node = node->parent, depth++)
        count = can_be_suspended(node) ? depth : count;
    if (!count)
        return NULL;
    uint64_t now = thread_ticks(thread);
    int saved_errno = errno;
    struct suspension *suspension = malloc(sizeof *suspension + count * sizeof *suspension->calls);
    errno = saved_errno;
    if (!suspension)
        return NULL;
    *suspension = (struct suspension){LOAD(recorder->reset_ticks), count};
    for (size_t i = 0; i < count; i++) {
        struct node *node = current_node(thread);
        if (can_be_suspended(node)) {
            suspension->calls[i] = suspend_call(thread, (struct zone *)node, now);
            nesting_pop(thread, i + 1 == count ? suspension->calls[i].ticks : 0);
        } else {
            suspension->calls[i] = (struct suspended_call){.node = node};
            drop_call(thread, node);
        }
    }
    return suspension;
}

/* Its start is moved back by as long as it has lasted. */
static void resume_call(struct thread *thread, const struct suspended_call *call, bool is_outermost) {
    if (is_of_this_process(call->node))
        __atomic_fetch_sub(&call->node->suspended, 1, __ATOMIC_RELAXED);
    struct node *parent = current_node(thread);
    struct node *node = parent->depth < ZONE_DEPTH_LIMIT ? node_child(thread, parent, node_name(call->node)) : NULL;
    struct zone *zone = (struct zone *)node;
    if (!node) {
        node_ignore_ends(parent, call->ignored + !call->scope);
        return;
    }
    /* The parent gets the whole call at its end, and has had only the part from here on. */
    if (is_outermost)
        STORE(parent->inner, parent->inner - call->ticks);
    STORE(node->inner, node->inner + call->inner);
    STORE(node->head.items, node->head.items + call->items);
    node->frame = call->scope ? FRAME_RESUMED : 0;
    node_set_begin_address(node, 0);
    node_ignore_ends(node, call->ignored);
    node->head.attention |= call->first | call->tag.kind | ATTEND_TAP;
    zone->scope = call->scope;
    zone->first_start = call->start;
    node->tag_number = call->tag.number;
    memcpy(zone->tag_text, call->tag.text, TAG_TEXT_LIMIT);
    zone->shown_start =
        node->kind == KIND_PHASE ? phase_start(thread, (struct phase *)zone, call->usage) : thread_ticks(thread);
    zone_set_start(zone, zone->shown_start - call->ticks);
    set_current_node(thread, node);
}

void stint_resume(void *token) {
    struct suspension *suspension = token;
    struct thread *thread = suspension ? thread_self() : NULL;
    for (size_t i = thread ? suspension->count : 0; i-- > 0;) {
        struct suspended_call call = suspension->calls[i];
        if (suspension->reset_ticks != LOAD(recorder->reset_ticks) || !is_of_this_process(call.node)) {
            call.start = call.ticks = call.inner = call.items = 0;
            call.usage = (struct phase_usage){0};
        }
        if (call.node->kind == KIND_ADOPTED)
            stint_adopt(recorder_at(call.node->original));
        else if (call.is_zone)
            resume_call(thread, &call, i + 1 == suspension->count);
    }
    int saved_errno = errno;
    free(suspension);
    errno = saved_errno;
}
