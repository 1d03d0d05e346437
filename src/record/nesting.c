#include "record/nesting.h"

#include "base/hash.h"
#include "os/signal_stack.h"
#include "os/stack.h"
#include "profile/profile.h"
#include "record/calibration.h"
#include "record/checks.h"
#include "record/fibers.h"
#include "record/hot.h"
#include "record/log.h"
#include "record/nodes.h"
#include "record/phases.h"
#include "record/ring.h"
#include "record/samples.h"
#include "record/skipping.h"
#include "record/slowest/keep.h"
#include "record/threads.h"

#include <stdlib.h>

/* Zones that pile up for want of their ends leave room for later ones. */
enum { PILE_DEPTH_LIMIT = 900 };
_Static_assert((int)ZONE_DEPTH_LIMIT < (int)PATH_DEPTH_LIMIT, "every zone has a path");

void node_ignore_ends(struct node *node, uint32_t count) {
    node->ignored += count;
    node->head.attention |= count ? ATTEND_IGNORED : 0;
}

bool node_take_ignored_end(struct node *node) {
    if (!node->ignored)
        return false;
    if (--node->ignored == 0)
        node->head.attention &= ~(uint32_t)ATTEND_IGNORED;
    return true;
}

void nesting_pop(struct thread *thread, uint64_t ticks_inside) {
    struct node *node = current_node(thread);
    node->ignored = 0;
    node->head.attention &= ~(uint32_t)(ATTEND_IGNORED | ATTEND_TAP | ATTEND_TAG);
    if (kind_is_zone(node->kind)) {
        struct zone *zone = (struct zone *)node;
        zone->shown_start = zone->first_start = 0;
        zone->scope = NULL;
    }
    STORE(node->parent->inner, node->parent->inner + ticks_inside);
    set_current_node(thread, node->parent);
}

/* The call has no duration, but its finished children still lay inside its parent. */
static void abandon_current(struct thread *thread) {
    struct node *node = current_node(thread);
    uint64_t ticks_inside = 0;
    if (node->kind == KIND_HOT) {
        ((struct zone *)node)->timed_into = NULL;
    } else if (kind_is_zone(node->kind)) {
        ticks_inside = node->inner - zone_totals((struct zone *)node)->inner;
        zone_undo_call((struct zone *)node);
    } else {
        ticks_inside = node->inner;
        STORE(node->inner, 0);
        skip_end_adoption(thread, node);
    }
    if (node->kind == KIND_PHASE)
        watch_release(watch_end(&((struct phase *)node)->watch));
    if (kind_is_zone(node->kind))
        STORE(node->abandoned, node->abandoned + 1);
    nesting_pop(thread, ticks_inside);
}

static void close_zone(struct thread *thread, struct zone *zone, uint64_t now);

void nesting_reach(struct thread *thread, const struct node *node) {
    while (current_node(thread) != node) {
        if (frame_is_state(current_node(thread)->frame))
            close_zone(thread, (struct zone *)current_node(thread), thread_ticks(thread));
        else
            abandon_current(thread);
    }
}

/* Frames on different stacks, a coroutine's or a signal's, say nothing about each other. */
static bool frames_share_thread_stack(uint64_t one, uint64_t other) {
    struct stack_bounds stack = stack_of_thread();
    return stack_holds(stack, one >> FRAME_ADDRESS_SHIFT) && stack_holds(stack, other >> FRAME_ADDRESS_SHIFT);
}

/* An open block belongs to this very call, or to one further up the stack. Any other was left by longjmp. */
static void abandon_jumped_blocks(struct thread *thread, uint64_t frame) {
    const struct node *outermost = NULL;
    for (const struct node *node = current_node(thread); frame && node; node = node->parent) {
        if (!node->frame || node->frame >= FRAME_STATE_OVER)
            continue;
        if (node->frame == frame || node->frame >> FRAME_ADDRESS_SHIFT > frame >> FRAME_ADDRESS_SHIFT)
            break;
        outermost = node;
    }
    if (outermost && frames_share_thread_stack(outermost->frame, frame))
        nesting_reach(thread, outermost->parent);
}

/* Recursion moves the frame, so the same place in the same frame is a loop, or a second call, that skipped an end. */
static struct node *open_twin(const struct thread *thread, const struct name *name, uint64_t origin) {
    for (struct node *node = current_node(thread); origin && node; node = node->parent)
        if (node->origin == origin && node_name(node) == name)
            return node;
    return NULL;
}

static struct node *make_zone(struct thread *thread, const struct name *name, struct call call) {
    abandon_jumped_blocks(thread, call.frame);
    uint64_t origin = call.frame ? hash_combine(call.frame, call.place) : 0;
    struct node *twin = open_twin(thread, name, origin);
    if (twin && call.is_block && twin->frame == call.frame) {
        nesting_reach(thread, twin->parent);
    } else if (twin && !call.is_block && current_node(thread)->depth >= PILE_DEPTH_LIMIT) {
        /* The ends may yet come, as when a loop walks a deep tree. */
        node_ignore_ends(twin->parent, current_node(thread)->depth - twin->parent->depth);
        nesting_reach(thread, twin->parent);
    }
    struct node *parent = current_node(thread), *known = node_find_child(parent, name);
    if (known)
        return known;
    if (parent->depth >= ZONE_DEPTH_LIMIT) {
        STORE(thread->too_deep, thread->too_deep + 1);
        return NULL;
    }
    /* A tap's state is dated back, so this time is not its parent's. */
    uint64_t start = name->address ? 0 : overhead_begin(thread);
    struct node *node = node_child(thread, parent, name);
    if (node) {
        node->origin = origin;
        STORE(node->repeats, recorder_offset(twin));
        /* So that a name which came late is likely to survive a crash. */
        if (!(parent->child_count & (parent->child_count - 1)))
            thread_note_name(thread);
    }
    if (start)
        overhead_end(thread, start);
    return node;
}

/* What begins inside a dropped zone is dropped too, rather than shown under the wrong parent. */
static struct node *open_sink(struct thread *thread) {
    struct node *sink = thread->sink, *parent = current_node(thread);
    if (parent != sink) {
        STORE(sink->parent, parent);
        sink->depth = parent->depth >= ZONE_DEPTH_LIMIT ? parent->depth : 0;
        set_current_node(thread, sink);
    }
    sink->head.tally = parent == sink ? sink->head.tally + 1 : 1;
    return sink;
}

struct node *nesting_open(struct thread *thread, const struct name *name, struct call call) {
    struct node *parent = current_node(thread);
    if (thread_is_paused(thread)) {
        if (!call.is_block)
            node_ignore_ends(parent, 1);
        return NULL;
    }
    struct node *node = name ? node_find_child(parent, name) : NULL;
    if (!node)
        node = name && parent != thread->sink ? make_zone(thread, name, call) : node_child(thread, parent, name);
    if (!node)
        return open_sink(thread);
    if (node->kind != KIND_HOT) {
        node->frame = call.is_block ? call.frame : 0;
        node_set_begin_address(node, call.frame >> FRAME_ADDRESS_SHIFT);
    }
    if (UNLIKELY(STINT_LOAD_(thread->head.state) & STATE_LOG_ALL) && node->kind == KIND_ZONE)
        log_begin(node);
    set_current_node(thread, node);
    return node;
}

static uint64_t ticks_between(struct thread *thread, uint64_t start, uint64_t end) {
    if ((int64_t)(end - start) >= 0)
        return end - start;
    STORE(thread->clock_steps, thread->clock_steps + 1);
    return 0;
}

static void record_call(struct thread *thread, struct zone *zone, uint64_t start, uint64_t ticks) {
    if (zone->node.head.attention & ATTEND_SKIP) {
        skip_call(thread, zone);
        return;
    }
    if (ticks > zone->slow_floor)
        zone_keep_if_slow(thread, zone, ticks);
    if (zone->node.kind == KIND_HOT) {
        hot_finish(thread, zone, ticks);
    } else {
        zone_add(zone, ticks);
        if (thread->traces)
            ring_push(thread, &zone->node, zone->shown_start ? zone->shown_start : start, start + ticks);
    }
}

void span_add(struct thread *thread, struct zone *span, uint64_t start, uint64_t end) {
    /* A span is recorded at its end, so the thread's life may have to be dated back. */
    if (start < thread->start_ticks)
        STORE(thread->start_ticks, start);
    zone_set_start(span, start);
    record_call(thread, span, start, ticks_between(thread, start, end));
}

static void close_zone(struct thread *thread, struct zone *zone, uint64_t now) {
    struct node *node = &zone->node;
    uint64_t ticks = node->kind == KIND_HOT && !zone->timed_into ? 0 : ticks_between(thread, zone->start, now);
    if (node->kind == KIND_PHASE)
        phase_finish(thread, (struct phase *)zone, ticks);
    else if (UNLIKELY(STINT_LOAD_(thread->head.state) & STATE_LOG_ALL) && node->kind == KIND_ZONE)
        log_end(zone, ticks, NULL);
    record_call(thread, zone, zone->start, ticks);
    /* The reader takes a hot zone's estimated sum off its parent. */
    nesting_pop(thread, node->kind == KIND_HOT ? 0 : ticks);
}

void nesting_close(struct thread *thread, uint64_t now) {
    struct node *node = current_node(thread);
    /* A path's first call touches memory that is new, which takes a microsecond. */
    bool is_first = node->kind == KIND_ZONE && !((struct zone *)node)->count && !frame_is_state(node->frame);
    uint64_t start = is_first ? overhead_begin(thread) : 0;
    if (kind_is_zone(node->kind))
        close_zone(thread, (struct zone *)node, now);
    else if (node->kind == KIND_ADOPTED || (node->kind == KIND_SINK && --node->head.tally == 0))
        abandon_current(thread);
    if (start)
        overhead_end(thread, start);
    while (current_node(thread)->frame == FRAME_STATE_OVER)
        close_zone(thread, (struct zone *)current_node(thread), now);
}

bool nesting_reach_block(struct thread *thread, const struct node *node) {
    for (const struct node *open = current_node(thread); open; open = open->parent) {
        if (open == node || (kind_is_zone(open->kind) && ((const struct zone *)open)->scope == node)) {
            nesting_reach(thread, open);
            return true;
        }
    }
    crossing_note_block((struct node *)node);
    return false;
}

static const char *latest_child_name(struct node *parent) {
    const struct zone *latest = NULL;
    uint32_t cursor = 0;
    for (struct node *child = NULL; (child = node_next_child(parent, &cursor));)
        if (kind_is_zone(child->kind) && (!latest || ((struct zone *)child)->start > latest->start))
            latest = (struct zone *)child;
    return latest ? node_name(&latest->node)->text : NULL;
}

static void warn_of_extra_end(struct thread *thread, struct node *open, const struct stint_site *site) {
    if (recorder->forked && thread->role == THREAD_MAIN && open == thread->root)
        return;
    const char *before = site ? NULL : latest_child_name(open);
    if (site)
        thread_warn(thread, "extra end at %s:%u: no zone was waiting for it", site->file, site->line);
    else if (before)
        thread_warn(thread, "extra end: stint_end() after \"%.200s\" found no zone waiting for it", before);
    else
        thread_warn(thread, "extra end: stint_end() found no zone waiting for it");
}

bool nesting_reach_manual(struct thread *thread, uint64_t frame, const struct stint_site *site) {
    if (current_node(thread)->frame)
        abandon_jumped_blocks(thread, frame);
    struct node *node = current_node(thread);
    while (!node->ignored && (node->kind == KIND_ADOPTED || frame_is_state(node->frame)))
        node = node->parent;
    if (node_take_ignored_end(node))
        return false;
    if (node == thread->root || node->frame) {
        warn_of_extra_end(thread, node, site);
        return false;
    }
    crossing_check_end(node, frame >> FRAME_ADDRESS_SHIFT);
    nesting_reach(thread, node);
    return true;
}

/* The frames of `exit` itself may have gaps that keep old words. glibc's makes its one call in its first 32 bytes. */
static uintptr_t lowest_frame_before_exit(void) {
    enum { EXIT_BYTES = 32, HANDLER_WORDS = 1024 };
    if (signal_stack_is_in_use())
        return 0;
    const uintptr_t *own = __builtin_frame_address(0);
    const uintptr_t *in_exit = stack_find_word(own, HANDLER_WORDS, (uintptr_t)exit + 1, EXIT_BYTES - 1);
    return (uintptr_t)(in_exit ? in_exit : own);
}

/* Whether the call whose token this is has yet to return, as far as its frame shows. */
READS_FRAMES static bool frame_outlasts_exit(uint64_t token) {
    const uintptr_t *frame = (const uintptr_t *)(token >> FRAME_ADDRESS_SHIFT); // NOLINT(performance-no-int-to-ptr)
    return (uintptr_t)frame > lowest_frame_before_exit() && stack_word_is_readable(frame + 1) &&
           (uint16_t)frame[1] == (uint16_t)token;
}

/* If not, longjmp may have left it long ago. STINT_HOT keeps no frame to tell by, and only a tap's has no origin. */
static bool block_is_running(const struct node *node, bool is_exit) {
    if (node->kind == KIND_HOT)
        return !node->origin;
    return node->frame && (!is_exit || node->frame >= FRAME_RESUMED || frame_outlasts_exit(node->frame));
}

void nesting_close_all(struct thread *thread, bool is_exit) {
    CHECK_INVARIANTS(tree_fault(&recorder->arena, thread));
    while (current_node(thread) != thread->root) {
        if (block_is_running(current_node(thread), is_exit))
            nesting_close(thread, thread_ticks(thread));
        else
            abandon_current(thread);
    }
    thread->root->ignored = 0;
}

void zone_restart(struct zone *zone) {
    uint64_t reset = LOAD(recorder->reset_ticks);
    if ((int64_t)(reset - zone->start) > 0) {
        zone_set_start(zone, reset);
        zone->start_cpu_ns = LOAD(recorder->reset_cpu_ns);
        if (zone->node.kind == KIND_PHASE)
            ((struct phase *)zone)->start_resident = LOAD(recorder->reset_resident);
    }
    if (zone->node.kind == KIND_HOT)
        STORE(zone->node.discarded, zone->node.discarded - 1);
    if (zone->node.kind == KIND_PHASE)
        watch_begin(&((struct phase *)zone)->watch);
}
