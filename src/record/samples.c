#include "record/samples.h"

#include "record/recorder.h"

#include <math.h>
#include <string.h>

/* The full bucket starts again from 0, and the carry page remembers it. */
static bool carry_bucket(struct zone *zone, uint32_t bucket) {
    struct carry_page *carry = recorder_at(zone->carries);
    while (carry && carry->page != bucket / PAGE_BUCKETS)
        carry = recorder_at(carry->next);
    if (!carry) {
        carry = arena_allocate(&recorder->arena, sizeof *carry);
        if (!carry)
            return false;
        carry->page = bucket / PAGE_BUCKETS;
        carry->next = zone->carries;
        STORE(zone->carries, recorder_offset(carry));
    }
    STORE(carry->fills[bucket % PAGE_BUCKETS], carry->fills[bucket % PAGE_BUCKETS] + 1);
    return true;
}

static void count_parked(struct zone *zone) {
    uint32_t bucket = bucket_of(zone_totals(zone)->parked);
    if (!zone->pages[bucket / PAGE_BUCKETS]) {
        char *page = arena_allocate(&recorder->arena, PAGE_BUCKETS * sizeof(uint16_t));
        if (!page)
            return;
        STORE(zone->pages[bucket / PAGE_BUCKETS], (int32_t)(page - (char *)zone));
    }
    uint16_t *count = zone_parked_bucket(zone);
    if (*count < BUCKET_FULL)
        STORE(*count, (uint16_t)(*count + 1));
    else if (carry_bucket(zone, bucket))
        STORE(*count, 1);
}

static void add_self(struct zone *zone, uint64_t ticks) {
    const struct zone_totals *totals = zone_totals(zone);
    struct self_totals first = {.min = UINT64_MAX, .parked = ticks - zone->node.inner};
    struct self_totals so_far = {totals->folded, zone->min, zone->max, totals->parked};
    if (!zone->count) {
        copy_words(&zone->self[1], &first, sizeof first);
        return;
    }
    if (!totals->inner)
        copy_words(&zone->self[zone->count & 1], &so_far, sizeof so_far);
    zone_prepare_self(zone, ticks);
}

void zone_add(struct zone *zone, uint64_t ticks) {
    if (zone->node.inner && frame_is_state(zone->node.frame))
        add_self(zone, ticks);
    if (zone->count) {
        count_parked(zone);
        zone_commit(zone, ticks);
    } else {
        STORE(zone->min, ticks);
        STORE(zone->max, ticks);
        STORE(zone->totals[1].inner, zone->node.inner);
        STORE(zone->totals[1].items, zone->node.head.items);
        STORE(zone->totals[1].parked, ticks);
        STORE(zone->count, 1);
    }
    if (zone->node.head.attention & ATTEND_FIRST) {
        tick_sums_add(&zone->first[~zone->first_count & 1], &zone->first[zone->first_count & 1], ticks);
        STORE(zone->first_count, zone->first_count + 1);
    }
    zone->node.head.attention &= ~(uint32_t)(ATTEND_FIRST | ATTEND_EMPTY);
}

/* A reader may be looking, so memset will not do. */
static void clear_words(void *start, size_t size) {
    for (shared_word *word = start; size; word++, size -= sizeof *word)
        STORE(*word, 0);
}

static void hot_zone_clear(struct hot_zone *hot) {
    STORE(hot->screened_calls, 0);
    STORE(hot->untimed_ticks, 0);
    hot->spell_end = 0;
    if (hot->gaps)
        clear_words(recorder_at(hot->gaps), GAP_CLASSES * sizeof(struct gap_class));
}

void zone_clear(struct zone *zone) {
    zone->node.head.attention |= ATTEND_EMPTY;
    STORE(zone->count, 0);
    zone->slow_floor = 0;
    for (size_t list = 0; list < KEPT_LISTS; list++)
        if (zone->slowest[list])
            clear_words(recorder_at(zone->slowest[list]), sizeof(struct kept_calls));
    STORE(zone->first_count, 0);
    STORE(zone->skipped, 0);
    STORE(zone->overhead_ticks, 0);
    STORE(zone->slow_ticks, 0);
    clear_words(zone->totals, sizeof zone->totals);
    clear_words(zone->self, sizeof zone->self);
    clear_words(zone->first, sizeof zone->first);
    for (size_t page = 0; page < ZONE_PAGES; page++)
        if (zone->pages[page])
            clear_words((char *)zone + zone->pages[page], PAGE_BUCKETS * sizeof(uint16_t));
    for (struct carry_page *carry = recorder_at(zone->carries); carry; carry = recorder_at(carry->next))
        clear_words(carry->fills, sizeof carry->fills);
    zone->node.head.due = 0;
    if (zone->node.kind == KIND_HOT)
        hot_zone_clear((struct hot_zone *)zone);
}

void zone_keep_call(struct zone *zone) {
    STORE(zone_totals(zone)->inner, zone->node.inner);
    STORE(zone_totals(zone)->items, zone->node.head.items);
}

void zone_undo_call(struct zone *zone) {
    STORE(zone->node.inner, zone_totals(zone)->inner);
    STORE(zone->node.head.items, zone_totals(zone)->items);
}

static struct value_page *value_page_for(struct value *value, uint32_t key) {
    if (value->latest_page && value->latest_page->key == key)
        return value->latest_page;
    struct value_page *page = recorder_at(value->pages);
    while (page && page->key != key)
        page = recorder_at(page->next);
    if (!page && (page = arena_allocate(&recorder->arena, sizeof *page))) {
        page->key = key;
        page->next = value->pages;
        STORE(value->pages, recorder_offset(page));
    }
    return value->latest_page = page;
}

static void count_value(struct value *value, double number, uint64_t times) {
    uint64_t bits = 0;
    memcpy(&bits, &number, sizeof bits);
    uint32_t rounded = (uint32_t)((bits + (UINT64_C(1) << (VALUE_DROPPED_BITS - 1))) >> VALUE_DROPPED_BITS);
    struct value_page *page = value_page_for(value, rounded / PAGE_BUCKETS);
    if (!page || (uint64_t)rounded << VALUE_DROPPED_BITS != bits)
        STORE(value->rounded, 1);
    if (page)
        STORE(page->counts[rounded % PAGE_BUCKETS], page->counts[rounded % PAGE_BUCKETS] + times);
}

/* A cast to an integer could trap, since a compiler may make it before the test of the range. */
static bool is_small_integer(struct wide number) {
    double size = fabs(number.high);
    return number.low == 0 && size < 0x1p52 && size + 0x1p52 - 0x1p52 == size;
}

/* Most values are counts or sizes, whose sums a plain double holds exactly, at a third of the cost. */
static void add_to_sums(struct value_totals *totals, double number, uint64_t times) {
    struct wide all = {number * (double)times, 0}, squares = {all.high * number, 0};
    if (is_small_integer((struct wide){number, 0}) && squares.high < 0x1p52 && is_small_integer(totals->sum) &&
        is_small_integer(totals->squares)) {
        totals->sum.high += all.high;
        totals->squares.high += squares.high;
        return;
    }
    all = times == 1 ? all : wide_multiply(wide_of(number), wide_of((double)times));
    totals->sum = wide_add(totals->sum, all);
    totals->squares = wide_add(totals->squares, wide_multiply(all, wide_of(number)));
}

__attribute__((flatten)) void value_add(struct value *value, double number, uint64_t times) {
    count_value(value, number, times);
    struct value_totals totals = value->totals[value->count & 1];
    add_to_sums(&totals, number, times);
    totals.min = value->count && totals.min < number ? totals.min : number;
    totals.max = value->count && totals.max > number ? totals.max : number;
    copy_words(&value->totals[~value->count & 1], &totals, sizeof totals);
    STORE(value->count, value->count + times);
}

void value_clear(struct value *value) {
    STORE(value->count, 0);
    STORE(value->rounded, 0);
    value->has_tiny = false;
    clear_words(value->totals, sizeof value->totals);
    for (struct value_page *page = recorder_at(value->pages); page; page = recorder_at(page->next))
        clear_words(page->counts, sizeof page->counts);
}
