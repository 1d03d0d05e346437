/*
 * A call is timed either for certain, into the zone itself, or by chance, into its KIND_HOT_SAMPLE child. Which it is
 * depends only on earlier calls, so the chance sample is a fair one of all the calls that were not timed for certain.
 */
#include "record/hot.h"

#include "base/random.h"
#include "record/names.h"
#include "record/nodes.h"
#include "record/samples.h"
#include "record/threads.h"

#include <math.h>

enum {
    CERTAIN_CALLS = 256, /* the cold ones, and enough to tell short calls from long */
    MEAN_GAP = 128,      /* a million calls with cv 0.5 then give the sum within 1.1%, 19 times in 20 */
    LONG_CALL_NS = 1000, /* from here on, timing every call costs under 5% */
    RECENT_CALLS = 8,
};

static bool calls_are_long(const struct thread *thread, const struct zone *zone) {
    static uint64_t long_ticks;
    if (thread->clock_kind != CLOCK_KIND_COUNTER)
        return zone->recent_ticks >= LONG_CALL_NS;
    if (UNLIKELY(!STINT_LOAD_(long_ticks)))
        STINT_STORE_(long_ticks, (uint64_t)(LONG_CALL_NS / recorder_tick_ns()) + 1);
    return zone->recent_ticks >= STINT_LOAD_(long_ticks);
}

static bool next_call_is_certain(const struct thread *thread, const struct zone *zone) {
    return zone->count < CERTAIN_CALLS || (zone->node.head.attention & ATTEND_FIRST) || calls_are_long(thread, zone);
}

static struct zone *sample_of(struct thread *thread, struct zone *zone) {
    if (!zone->sample)
        STORE(zone->sample, recorder_offset(node_child(thread, &zone->node, name_of(KIND_HOT_SAMPLE, ""))));
    return recorder_at(zone->sample);
}

/*
 * Each nanosecond between the two reads counts for all the calls that are not timed. So the first read is the last
 * thing before the program goes on, with no register left to restore, and the same two calls with nothing between them
 * measure what remains.
 */
__attribute__((noinline)) static struct node *start_timing(struct zone *zone) {
    zone_set_start(zone, counter_read_fenced());
    return &zone->node;
}

__attribute__((noinline)) static uint64_t stop_timing(void) {
    return counter_read_fenced();
}

FAST_PATH struct node *hot_begin(struct thread *thread, const struct name *name, struct call call) {
    struct node *node = nesting_open(thread, name, call);
    if (!node || node == thread->sink)
        return node;
    struct zone *zone = (struct zone *)node;
    STORE(node->head.tally, node->head.tally + 1);
    if (node->head.tally < node->head.due)
        return node;
    zone->timed_into = node->head.due ? sample_of(thread, zone) : zone;
    if (thread->clock_kind == CLOCK_KIND_COUNTER) {
        start_timing(zone);
        zone->overhead_sample = stop_timing() - zone->start;
        return start_timing(zone);
    }
    uint64_t before = recorder_ticks();
    zone_set_start(zone, thread->clock_kind == CLOCK_KIND_REPLACED ? before : recorder_ticks());
    zone->overhead_sample = zone->start - before;
    return node;
}

struct node *hot_open(struct thread *thread, const struct name *name, struct call call) {
    return hot_begin(thread, name, call);
}

/* Geometric gaps give every call the same chance, whatever period the program has. */
static int64_t random_gap(struct thread *thread) {
    return 1 + (int64_t)(log(1 - random_fraction(&thread->random)) * (0.5 - MEAN_GAP));
}

void hot_finish(struct thread *thread, struct zone *zone, uint64_t ticks) {
    struct zone *into = zone->timed_into;
    if (!into)
        return;
    zone->timed_into = NULL;
    /* An interrupt between the two reads is not overhead. */
    uint64_t usual = into->count ? into->overhead_ticks / into->count : ticks;
    STORE(into->overhead_ticks,
          into->overhead_ticks + (zone->overhead_sample > 4 * usual + 64 ? usual : zone->overhead_sample));
    zone_add(into, ticks);
    zone->recent_ticks = zone->recent_ticks - zone->recent_ticks / RECENT_CALLS + ticks / RECENT_CALLS;
    zone->node.head.due = next_call_is_certain(thread, zone) ? 0 : zone->node.head.tally + random_gap(thread);
}

/* `counter` was read before anything else, whichever clock is in use. */
static void hot_end(struct thread *thread, const struct node *node, uint64_t counter) {
    bool timed = node->kind == KIND_HOT && ((const struct zone *)node)->timed_into;
    uint64_t now = timed && thread->clock_kind != CLOCK_KIND_COUNTER ? recorder_ticks() : counter;
    thread_catch_up(thread);
    if (nesting_reach_block(thread, node))
        nesting_close(thread, now);
}

void hot_close(struct thread *thread, const struct node *node) {
    hot_end(thread, node, ((const struct zone *)node)->timed_into ? counter_read_fenced() : 0);
}

struct stint_node *stint_enter_hot_v1(struct stint_site *site, const void *frame) {
    struct thread *thread = thread_self();
    return thread ? (struct stint_node *)hot_begin(thread, name_of_site(KIND_HOT, site),
                                                   CALL_FROM(frame_token(frame), true))
                  : NULL;
}

void stint_leave_hot_v1(struct stint_node *node) {
    uint64_t counter = counter_read_fenced();
    if (thread_unchecked()->root)
        hot_end(thread_unchecked(), (struct node *)node, counter);
}
