#include "record/gaps.h"

#include "arena/calls.h"
#include "record/threads.h"

#include <math.h>

enum {
    SHORTEST_GAP_US = 50, /* above an interrupt */
    GAP_PERIODS = 256,    /* a gap is also longer than so many usual calls, with the time between them */
    RECENT_STRETCHES = 8,
    SCREENED_CALLS_PER_US = 20, /* roughly */
    LOCATING_INTERVAL_US = 8,
    FIRST_PASS_SCREENING_US = 20000,
    /* How often gaps of one size must be seen: if all lay outside the zone, if all lay inside it, and else. */
    SIGHTINGS_OUTSIDE = 2,
    SIGHTINGS_INSIDE = 4,
    SIGHTINGS_MIXED = 32,
};

/* While a coarse clock stands still, a period would otherwise shrink until it underflows, which the program may trap.
 */
#define SHORTEST_PERIOD 0x1p-30

static bool is_long(const struct thread *thread, const struct hot_zone *hot, double ticks) {
    return ticks > (double)(SHORTEST_GAP_US * thread_microsecond(thread)) && ticks > GAP_PERIODS * hot->period;
}

/* NULL if there is no room. */
static struct gap_class *class_of(struct hot_zone *hot, uint64_t ticks) {
    if (!hot->gaps)
        STORE(hot->gaps, recorder_offset(arena_allocate(&recorder->arena, GAP_CLASSES * sizeof(struct gap_class))));
    int index = 63 - __builtin_clzll(ticks >> GAP_CLASS_SHIFT | 1);
    struct gap_class *classes = recorder_at(hot->gaps);
    return classes ? &classes[index < GAP_CLASSES ? index : GAP_CLASSES - 1] : NULL;
}

static bool is_settled(const struct gap_class *gaps) {
    return gaps->inside + gaps->outside >= (!gaps->inside    ? SIGHTINGS_OUTSIDE
                                            : !gaps->outside ? SIGHTINGS_INSIDE
                                                             : SIGHTINGS_MIXED);
}

/* A spell may cost half of the time that is in question, and ends once that is settled. */
static void adjust_spell(const struct thread *thread, struct hot_zone *hot, struct gap_class *gaps, uint64_t ticks) {
    uint64_t microseconds =
        (gaps->unseen_ticks + (gaps->inside + UINT64_C(1)) * ticks) / 2 / thread_microsecond(thread);
    int64_t end = hot->zone.node.head.tally + (int64_t)(microseconds * SCREENED_CALLS_PER_US / 2);
    if (is_settled(gaps) && hot->spell_class == gaps) {
        hot->spell_end = 0;
    } else if (!is_settled(gaps) && end > hot->spell_end) {
        hot->spell_end = end;
        hot->spell_class = gaps;
    }
}

bool gaps_take_screened_call(struct thread *thread, struct hot_zone *hot, uint64_t ticks) {
    struct gap_class *gaps = is_long(thread, hot, (double)ticks) ? class_of(hot, ticks) : NULL;
    if (!gaps)
        return false;
    hot->stretch_start += ticks;
    hot->long_ticks += ticks;
    STORE(gaps->inside, gaps->inside + 1);
    adjust_spell(thread, hot, gaps, ticks);
    return true;
}

/* Grows by the time that cannot lie in the zone: outside the zone around it, or in the others within that one. */
static uint64_t ticks_elsewhere(const struct node *node) {
    struct zone *around = (struct zone *)node->parent;
    if (!kind_is_zone(around->node.kind) || (around->node.kind == KIND_HOT && (around->sample || !around->timed_into)))
        return around->node.inner;
    return around->node.inner + around->start - zone_totals(around)->folded.sum - zone_totals(around)->parked;
}

/* Timed calls that follow each other closely show which hot zones the thread was in, and so which it was not in. */
static void locate_thread(struct thread *thread, struct hot_zone *hot, uint64_t ticks) {
    uint64_t end = hot->zone.start + ticks, interval = end - thread->located_at;
    if (interval < LOCATING_INTERVAL_US * thread_microsecond(thread))
        return;
    thread->located_at = end;
    uint64_t located = interval > ticks + SHORTEST_GAP_US * thread_microsecond(thread) ? ticks : interval;
    thread->located_ticks += located;
    thread->gap_ticks += thread->located_ticks > located ? interval - located : 0;
    for (struct node *node = &hot->zone.node; node; node = node->parent) {
        struct hot_zone *open = (struct hot_zone *)node;
        if (node->kind != KIND_HOT)
            continue;
        open->located_ticks += located;
        if (open->located_call == node->head.tally && !open->zone.timed_into && open != hot)
            STORE(open->untimed_ticks, open->untimed_ticks + interval);
        open->located_call = node->head.tally;
    }
}

/* The time since the previous timed call, less what is known to lie elsewhere. The two sources may overlap. */
static double stretch_ticks(struct thread *thread, struct hot_zone *hot, uint64_t ticks) {
    locate_thread(thread, hot, ticks);
    uint64_t by_zones = ticks_elsewhere(&hot->zone.node), by_samples = thread->located_ticks - hot->located_ticks;
    int64_t one = (int64_t)(by_zones - hot->elsewhere[0]), other = (int64_t)(by_samples - hot->elsewhere[1]);
    hot->elsewhere[0] = by_zones, hot->elsewhere[1] = by_samples;
    int64_t stretch = (int64_t)(hot->zone.start - hot->stretch_start) - (one > other ? one : other);
    return hot->stretch_start && stretch > 0 ? (double)stretch : 0;
}

static void note_gap(struct thread *thread, struct hot_zone *hot, uint64_t ticks, bool is_inside) {
    struct gap_class *gaps = class_of(hot, ticks);
    if (!gaps)
        return;
    bool was_screened = hot->zone.node.head.due == DUE_SCREENING;
    if (was_screened) {
        STORE(gaps->beside_ticks, gaps->beside_ticks + hot->long_ticks);
        STORE(gaps->outside, gaps->outside + 1);
    } else {
        STORE(gaps->unseen_ticks, gaps->unseen_ticks + ticks);
        STORE(gaps->inside, gaps->inside + is_inside);
        STORE(gaps->unseen, gaps->unseen + 1);
    }
    /* Spells that find nothing grow longer and rarer. */
    if (was_screened || (gaps->unseen & (gaps->unseen - 1)) == 0)
        adjust_spell(thread, hot, gaps, ticks);
}

/* Noise makes stretches early as often as late, and rare long calls make them only late. */
static void note_faint_gap(struct hot_zone *hot, double excess) {
    struct gap_class *gaps = fabs(excess) >= 1 << GAP_CLASS_SHIFT ? class_of(hot, (uint64_t)fabs(excess)) : NULL;
    if (gaps)
        STORE(gaps->faint, gaps->faint + (excess > 0 ? 1 : -1));
}

bool gaps_take_timed_call(struct thread *thread, struct hot_zone *hot, uint64_t ticks) {
    const struct zone *zone = &hot->zone;
    int64_t calls = zone->node.head.tally - hot->stretch_tally; /* a reset takes the tally back */
    double stretch = stretch_ticks(thread, hot, ticks), untimed = (double)(calls > 0 ? calls - 1 : 0);
    bool call_is_long = is_long(thread, hot, (double)ticks);
    if (zone->node.head.due == DUE_SCREENING)
        stretch -= untimed * (double)thread_microsecond(thread) / SCREENED_CALLS_PER_US;
    double excess = stretch - untimed * hot->period,
           period = (stretch + (double)ticks) / (untimed + 1) + SHORTEST_PERIOD;
    /* A gap lay inside if the calls are still long at its end, or if the zones within a call ran for most of it. */
    if (zone->node.head.due && is_long(thread, hot, excess))
        note_gap(thread, hot, (uint64_t)excess, call_is_long || (double)hot->untimed_ticks > excess / 2);
    else if (zone->node.head.due)
        note_faint_gap(hot, excess);
    STORE(hot->untimed_ticks, 0);
    if (zone->node.head.due != DUE_SCREENING)
        hot->period +=
            (period < 2 * hot->period + 1 ? (float)period - hot->period : hot->period + 1) / RECENT_STRETCHES;
    const struct gap_class *gaps = zone->node.head.due && call_is_long ? class_of(hot, ticks) : NULL;
    return gaps && (gaps->inside || !gaps->outside);
}

/*
 * How long all of a thread's spells may take. One gap is seen by every hot zone that is in use, so they share half of
 * the time that is in question, and less of it once such a gap has been seen outside. A spell for first passes has no
 * class.
 */
static uint64_t allowed_us(const struct thread *thread, const struct gap_class *gaps, uint64_t now) {
    return gaps ? thread->gap_ticks / (gaps->outside ? 8 : 2) / thread_microsecond(thread)
                : FIRST_PASS_SCREENING_US + (now - thread->start_ticks) / 4 / thread_microsecond(thread);
}

bool gaps_begin_stretch(struct thread *thread, struct hot_zone *hot, uint64_t now) {
    hot->stretch_start = now;
    hot->long_ticks = 0;
    hot->stretch_tally = hot->zone.node.head.tally;
    return hot->stretch_tally < hot->spell_end && hot->next_sample &&
           thread->screened_calls / SCREENED_CALLS_PER_US < allowed_us(thread, hot->spell_class, now);
}
