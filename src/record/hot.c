/*
 * A call is timed either for certain, into the zone itself, or by chance, into its KIND_HOT_SAMPLE child. Which it is
 * depends only on earlier calls, so the chance sample is a fair one of all the calls that were not timed for certain.
 * First passes and the long calls of gaps.h are kinds of their own, and all that are timed go into the zone itself.
 */
#include "record/hot.h"

#include "base/random.h"
#include "record/calibration.h"
#include "record/gaps.h"
#include "record/names.h"
#include "record/nodes.h"
#include "record/samples.h"
#include "record/threads.h"

#include <math.h>

enum {
    CERTAIN_CALLS = 256, /* the cold ones, and enough to tell short calls from long */
    MEAN_GAP = 128,      /* a million calls with cv 0.5 then give the sum within 1.1%, 19 times in 20 */
    RECENT_CALLS = 8,
    CALLS_PER_OVERHEAD_SAMPLE = 4,
    SHORT_LEAD_PER_US = 10,
};

/* From a microsecond on, timing every call costs under a tenth. */
static bool next_call_is_certain(const struct thread *thread, const struct hot_zone *hot) {
    return hot->zone.count < CERTAIN_CALLS || hot->recent_ticks >= thread_microsecond(thread);
}

static bool call_is_screened(const struct hot_zone *hot) {
    return hot->zone.node.head.due && hot->zone.node.head.tally < hot->next_sample;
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
    struct hot_zone *hot = (struct hot_zone *)node;
    if (call_is_screened(hot)) {
        zone->timed_into = zone;
        zone_set_start(zone, thread_ticks(thread));
        return node;
    }
    zone->timed_into = node->head.due ? sample_of(thread, zone) : zone;
    if (thread->clock_kind == CLOCK_KIND_COUNTER) {
        if (zone->timed_into->count % CALLS_PER_OVERHEAD_SAMPLE == 0) {
            start_timing(zone);
            hot->overhead_sample = stop_timing() - zone->start;
        }
        return start_timing(zone);
    }
    uint64_t before = recorder_ticks();
    zone_set_start(zone, thread->clock_kind == CLOCK_KIND_REPLACED ? before : recorder_ticks());
    hot->overhead_sample = zone->start - before;
    return node;
}

struct node *hot_open(struct thread *thread, const struct name *name, struct call call) {
    return hot_begin(thread, name, call);
}

/* Geometric gaps give every call the same chance, whatever period the program has. */
static int64_t random_gap(struct thread *thread) {
    return 1 + (int64_t)(log(1 - random_fraction(&thread->random)) * (0.5 - MEAN_GAP));
}

static void add_timed_call(struct hot_zone *hot, struct zone *into, uint64_t ticks) {
    /* An interrupt between the two reads is not overhead. */
    uint64_t usual = into->count ? into->overhead_ticks / into->count : ticks;
    STORE(into->overhead_ticks,
          into->overhead_ticks + (hot->overhead_sample > 4 * usual + 64 ? usual : hot->overhead_sample));
    zone_add(into, ticks);
}

void hot_finish(struct thread *thread, struct zone *zone, uint64_t ticks) {
    struct hot_zone *hot = (struct hot_zone *)zone;
    struct zone *into = zone->timed_into;
    if (!into)
        return;
    zone->timed_into = NULL;
    bool is_first = zone->node.head.attention & ATTEND_FIRST;
    if (call_is_screened(hot)) {
        thread->screened_calls++;
        STORE(hot->screened_calls, hot->screened_calls + 1);
        hot->stretch_start += is_first ? ticks : 0;
        if (is_first || gaps_take_screened_call(thread, hot, ticks))
            add_timed_call(hot, zone, ticks);
        return;
    }
    add_timed_call(hot, gaps_take_timed_call(thread, hot, ticks) || is_first ? zone : into, ticks);
    hot->recent_ticks = hot->recent_ticks - hot->recent_ticks / RECENT_CALLS + ticks / RECENT_CALLS;
    hot->next_sample = next_call_is_certain(thread, hot) ? 0 : zone->node.head.tally + random_gap(thread);
    zone->node.head.due = gaps_begin_stretch(thread, hot, zone->start + ticks) ? DUE_SCREENING : hot->next_sample;
}

/*
 * A call that was not being timed is timed from here, plus the lead that the latest timed one had. Unless that lead is
 * known to be short, a spell waits for the next first pass.
 */
void hot_mark_first(struct thread *thread, struct hot_zone *hot) {
    struct zone *zone = &hot->zone;
    uint64_t lead = zone->timed_into ? thread_ticks(thread) - zone->start : 0;
    if (zone->timed_into)
        hot->first_lead = (int64_t)(lead - hot->overhead_sample) > 0 ? lead - hot->overhead_sample + 1 : 1;
    int64_t call = zone->node.head.tally, spell_end = call + 2 * (call - hot->latest_first);
    hot->latest_first = call;
    if (hot->first_lead - 1 > thread_microsecond(thread) / SHORT_LEAD_PER_US && spell_end > hot->spell_end) {
        hot->spell_end = spell_end;
        hot->spell_class = NULL;
    }
    if (!zone->timed_into) {
        zone->timed_into = zone;
        zone_set_start(zone, (thread->clock_kind == CLOCK_KIND_COUNTER ? counter_read_fenced() : recorder_ticks()) -
                                 (hot->first_lead ? hot->first_lead - 1 : 0));
    }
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

static void repeat_hot(const void *name, unsigned calls) {
    struct stint_site site = site_of_name(name);
    while (calls--) {
        struct stint_scope scope = stint_enter_hot_(&site, STINT_FRAME_);
        __asm__ volatile("" ::: "memory");
        stint_leave_hot_(&scope);
    }
}

void stint_leave_hot_v1(struct stint_node *node) {
    static struct calibration calibration = {.repeat = repeat_hot};
    uint64_t counter = counter_read_fenced();
    struct thread *thread = thread_unchecked();
    if (!thread->root)
        return;
    hot_end(thread, (struct node *)node, counter);
    if (node->due != DUE_SCREENING)
        calibrate_zone(thread, (struct node *)node, &calibration);
}
