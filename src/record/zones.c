/* What the zone macros call. */
#include "record/calibration.h"
#include "record/fibers.h"
#include "record/hot.h"
#include "record/names.h"
#include "record/nesting.h"
#include "record/nodes.h"
#include "record/ring.h"
#include "record/threads.h"

static struct stint_node *start_clock(const struct thread *thread, struct node *node) {
    if (node && node != thread->sink)
        zone_set_start((struct zone *)node, thread_ticks(thread));
    return node ? &node->head : NULL;
}

SLOW_PATH struct stint_node *begin_slowly(struct stint_site *site, uint64_t frame, uintptr_t place, bool is_block) {
    struct thread *thread = thread_self();
    if (!thread)
        return NULL;
    struct call call = {frame, place, is_block};
    return start_clock(thread, nesting_open(thread, name_of_site(KIND_ZONE, site), call));
}

FAST_PATH struct stint_node *begin_at_site(struct stint_site *site, const void *address, bool is_block) {
    uint64_t frame = frame_token(address);
    struct thread *thread = thread_unchecked();
    struct stint_node *child = NULL;
    if (UNLIKELY(!thread_is_plain(thread) || !stint_find_child_(thread->head.current, site, &child)))
        return begin_slowly(site, frame, (uintptr_t)__builtin_return_address(0), is_block);
    zone_push(thread, (struct zone *)child, is_block ? frame : 0);
    if (!is_block)
        node_set_begin_address((struct node *)child, (uintptr_t)address);
    zone_set_start((struct zone *)child, counter_read());
    return child;
}

struct stint_node *stint_enter_v1(struct stint_site *site, const void *frame) {
    return begin_at_site(site, frame, true);
}

void stint_begin_v1(struct stint_site *site, const void *frame) {
    begin_at_site(site, frame, false);
}

FAST_PATH struct stint_node *begin_named(const char *name, const void *frame, bool is_block) {
    struct thread *thread = thread_self();
    if (!thread)
        return NULL;
    const struct name *interned = name_of(KIND_ZONE, name);
    struct node *node = interned && thread_is_plain(thread) ? node_find_child(current_node(thread), interned) : NULL;
    if (!node)
        return start_clock(thread, nesting_open(thread, interned, CALL_FROM(frame_token(frame), is_block)));
    zone_push(thread, (struct zone *)node, is_block ? frame_token(frame) : 0);
    node_set_begin_address(node, (uintptr_t)frame);
    return start_clock(thread, node);
}

struct stint_node *stint_enter_named_v1(const char *name, const void *frame) {
    return begin_named(name, frame, true);
}

void stint_begin(const char *name) {
    begin_named(name, STINT_FRAME_, false);
}

static void repeat_at_site(const void *name, unsigned calls) {
    struct stint_site site = site_of_name(name);
    struct stint_node *(*volatile enter)(struct stint_site *, const void *) = stint_enter_v1;
    void (*volatile leave)(struct stint_node *) = stint_leave_v1;
    while (calls--)
        leave(enter(&site, STINT_FRAME_));
}

static void repeat_by_name(const void *name, unsigned calls) {
    while (calls--) {
        stint_begin(((const struct name *)name)->text);
        stint_end();
    }
}

static void repeat_next(const void *name, unsigned calls) {
    struct stint_site site = site_of_name(name);
    stint_begin_v1(&site, STINT_FRAME_);
    while (--calls)
        stint_next_v1(&site, STINT_FRAME_);
    stint_end();
}

/* A zone's first call always ends here, and then one in some 65,000. Only a name from a macro has a file. */
SLOW_PATH void close_slowly(struct thread *thread, uint64_t now, bool by_next) {
    static struct calibration at_site = {.repeat = repeat_at_site}, by_name = {.repeat = repeat_by_name},
                              next = {.repeat = repeat_next};
    struct node *node = current_node(thread);
    nesting_close(thread, now);
    if (node->kind == KIND_ZONE && node->name)
        calibrate_zone(thread, node, by_next ? &next : node_name(node)->file ? &at_site : &by_name);
}

SLOW_PATH void trace_zone(struct thread *thread, const struct zone *zone, uint64_t now) {
    ring_push(thread, &zone->node, zone->start, now);
}

FAST_PATH void close_open_zone(struct thread *thread, struct zone *zone) {
    uint64_t now = counter_read();
    if (UNLIKELY(!zone_try_finish(zone, now))) {
        close_slowly(thread, now, false);
        return;
    }
    set_current_node(thread, zone->node.parent);
    if (UNLIKELY(thread->traces))
        trace_zone(thread, zone, now);
}

SLOW_PATH void leave_slowly(struct stint_node *node) {
    uint64_t now = recorder_ticks();
    struct thread *thread = thread_self();
    if (thread && nesting_reach_block(thread, (struct node *)node))
        close_slowly(thread, now, false);
}

void stint_leave_v1(struct stint_node *node) {
    struct thread *thread = thread_unchecked();
    if (UNLIKELY(!thread_is_plain(thread) || thread->head.current != node))
        leave_slowly(node);
    else
        close_open_zone(thread, (struct zone *)node);
}

SLOW_PATH void end_slowly(const struct stint_site *site, uint64_t frame) {
    struct thread *thread = thread_self();
    if (!thread)
        return;
    uint64_t now = thread_ticks(thread);
    if (nesting_reach_manual(thread, frame, site))
        close_slowly(thread, now, false);
}

FAST_PATH bool ends_plainly(const struct thread *thread, const void *frame) {
    const struct node *open = current_node(thread);
    return thread_is_plain(thread) && !UNLIKELY(open->frame | (open->head.attention & ~(uint32_t)ATTEND_TAG)) &&
           !UNLIKELY(!node_began_within(open, (uintptr_t)frame, SAME_STACK_BYTES));
}

void stint_end_v1(struct stint_site *site, const void *frame) {
    struct thread *thread = thread_unchecked();
    if (ends_plainly(thread, frame))
        close_open_zone(thread, (struct zone *)current_node(thread));
    else
        end_slowly(site, frame_token(frame));
}

void stint_end(void) {
    const void *frame = STINT_FRAME_;
    struct thread *thread = thread_unchecked();
    if (ends_plainly(thread, frame))
        close_open_zone(thread, (struct zone *)current_node(thread));
    else
        end_slowly(NULL, frame_token(frame));
}

/* After a block's zone, the sibling ends with that block. With no zone of this call to end, it only begins one. */
SLOW_PATH void next_slowly(struct stint_site *site, struct call call, uint64_t now) {
    struct thread *thread = thread_self();
    if (!thread)
        return;
    now = now ? now : thread_ticks(thread);
    uint64_t overhead = thread->overhead;
    struct node *open = current_node(thread), *scope = open;
    call.is_block = (open->frame == call.frame || open->frame == FRAME_RESUMED) && !open->ignored;
    if (call.is_block && ((struct zone *)open)->scope)
        scope = (struct node *)((struct zone *)open)->scope;
    if (call.is_block || nesting_reach_manual(thread, call.frame, site))
        close_slowly(thread, now, true);
    struct node *node = nesting_open(thread, name_of_site(KIND_ZONE, site), call);
    bool is_open = node && node != thread->sink;
    if (is_open)
        zone_set_start((struct zone *)node, now + (thread->overhead - overhead));
    if (call.is_block && is_open) {
        ((struct zone *)node)->scope = scope;
        node->head.attention |= ATTEND_TAP;
    } else if (call.is_block) {
        STORE(scope->may_lack_block, true);
    }
}

void stint_next_v1(struct stint_site *site, const void *frame) {
    struct thread *thread = thread_unchecked();
    struct zone *zone = (struct zone *)current_node(thread);
    struct stint_node *sibling = NULL;
    uint64_t now = 0;
    if (UNLIKELY(!ends_plainly(thread, frame) || !stint_find_child_(&zone->node.parent->head, site, &sibling) ||
                 !zone_try_finish(zone, now = counter_read()))) {
        next_slowly(site, CALL_FROM(frame_token(frame), false), now);
        return;
    }
    uint64_t start = zone->start;
    zone_set_start((struct zone *)sibling, now);
    node_set_begin_address((struct node *)sibling, (uintptr_t)frame);
    zone_push(thread, (struct zone *)sibling, 0);
    if (UNLIKELY(thread->traces))
        ring_push(thread, &zone->node, start, now);
}

void stint_first(void) {
    struct thread *thread = thread_recording();
    struct node *node = thread ? current_node(thread) : NULL;
    if (!node || !kind_is_zone(node->kind) || node->ignored)
        return;
    bool is_marked = node->kind == KIND_HOT && ((struct hot_zone *)node)->latest_first == node->head.tally;
    node->head.attention |= ATTEND_FIRST;
    if (node->kind == KIND_HOT && !is_marked)
        hot_mark_first(thread, (struct hot_zone *)node);
}

uint64_t stint_now(void) {
    return recorder_start() ? recorder_ticks() : 0;
}

void stint_record(const char *name, uint64_t start) {
    struct thread *thread = thread_recording();
    if (!thread)
        return;
    uint64_t now = thread_ticks(thread);
    struct node *span = node_child(thread, current_node(thread), name_of(KIND_SPAN, name));
    if (span)
        span_add(thread, (struct zone *)span, start, now);
}
