#include "snapshot/node_figures.h"

#include "arena/calls.h"

#include <math.h>

enum { COPY_ATTEMPTS = 100000, VALUE_KEYS = 4096 };
/* A sample of 1 in 128 has none of so many calls in 1 run of 40. */
enum { MOST_CALLS_MISSED = 470, FEW_GAPS = 3 };

/* Copies the valid one of two copies, and gives its count. A dead writer cannot move it; a live one seldom does. */
static uint64_t copy_committed(void *into, const uint64_t *count, const void *copies, size_t size) {
    uint64_t seen = 0;
    for (int attempt = 0; attempt < COPY_ATTEMPTS; attempt++) {
        seen = LOAD(*count);
        copy_words(into, (const char *)copies + (seen & 1) * size, size);
        if (LOAD(*count) == seen)
            break;
    }
    return seen;
}

static struct moments tick_moments(uint64_t count, const struct tick_sums *sums) {
    return (struct moments){count, wide_of_integer(sums->sum),
                            wide_of_integer((unsigned __int128)sums->squares_high << 64 | sums->squares_low)};
}

static int read_carries(const struct carry_page *carries[ZONE_PAGES], struct arena *arena, const struct zone *zone) {
    for (arena_offset offset = LOAD(zone->carries); offset;) {
        const struct carry_page *carry = arena_view(arena, offset, sizeof *carry);
        uint32_t page = carry ? LOAD(carry->page) : ZONE_PAGES;
        if (page >= ZONE_PAGES || carries[page])
            return -EBADMSG;
        carries[page] = carry;
        offset = carry->next;
    }
    return 0;
}

/* The parked duration is in its bucket already if the writer stopped in the middle of folding it. */
static int read_buckets(struct distribution *into, struct arena *arena, const struct zone *zone, uint64_t parked) {
    const struct carry_page *carries[ZONE_PAGES] = {0};
    int status = read_carries(carries, arena, zone);
    uint64_t total = 0;
    for (uint32_t page = 0; status == 0 && page < ZONE_PAGES; page++) {
        int32_t distance = LOAD(zone->pages[page]);
        if (!distance)
            continue;
        const uint16_t *counts = arena_view(arena, (uint64_t)((int64_t)arena_offset_of(arena, zone) + distance),
                                            PAGE_BUCKETS * sizeof *counts);
        if (!counts)
            return -EBADMSG;
        for (uint32_t i = 0; status == 0 && i < PAGE_BUCKETS; i++) {
            uint64_t count =
                LOAD(counts[i]) + (carries[page] ? (uint64_t)LOAD(carries[page]->fills[i]) * BUCKET_FULL : 0);
            status = distribution_add_tally(into, bucket_middle(page * PAGE_BUCKETS + i), count);
            total += count;
        }
    }
    if (status == 0 && total < into->moments.count)
        status = distribution_add_tally(into, bucket_middle(bucket_of(parked)), 1);
    return status;
}

/* Of a thread that runs, they may be of a later call than `measures`, and are then left out. */
static struct self_times read_self_times(const struct zone *zone, const struct measures *measures) {
    const struct distribution *all = &measures->distribution;
    if (measures->nested.high == 0)
        return (struct self_times){all->moments, all->min, all->max, 0};
    struct self_totals self;
    uint64_t count = copy_committed(&self, &zone->count, zone->self, sizeof self);
    self_totals_fold(&self, &self);
    return count == all->moments.count
               ? (struct self_times){tick_moments(count, &self.folded), (double)self.min, (double)self.max, 0}
               : (struct self_times){0};
}

static int read_zone(struct node_figures *figures, struct arena *arena, const struct zone *zone, bool is_hot) {
    struct measures *measures = &figures->measures;
    struct zone_totals totals;
    struct tick_sums first;
    uint64_t first_count = copy_committed(&first, &zone->first_count, zone->first, sizeof first);
    uint64_t count = copy_committed(&totals, &zone->count, zone->totals, sizeof totals);

    measures->nested = wide_of_integer(is_hot ? LOAD(zone->node.inner) : totals.inner);
    measures->items = wide_of_integer(is_hot ? LOAD(zone->node.head.items) : totals.items);
    if (count == 0)
        return 0;
    tick_sums_add(&totals.folded, &totals.folded, totals.parked);
    measures->distribution.moments = tick_moments(count, &totals.folded);
    measures->distribution.min = fmin((double)LOAD(zone->min), (double)totals.parked);
    measures->distribution.max = fmax((double)LOAD(zone->max), (double)totals.parked);
    measures->distribution.flags = ESTIMATED_QUANTILES;
    if (first_count <= count)
        measures->first = tick_moments(first_count, &first);
    if (node_is_state(&zone->node)) {
        struct self_times self = read_self_times(zone, measures);
        if (distribution_add_self_times(&measures->distribution, &self) < 0)
            return -ENOMEM;
    }
    figures->clock_ticks = (double)LOAD(zone->overhead_ticks);
    figures->slow_ticks = (double)LOAD(zone->slow_ticks);
    return read_buckets(&measures->distribution, arena, zone, totals.parked);
}

static double gap_class_size(size_t index) {
    return 1.5 * (double)(UINT64_C(1) << (index + GAP_CLASS_SHIFT));
}

/*
 * Gaps that nobody screened are taken to lie where those of their size, or else of the next sizes, were seen to lie.
 * Where none was seen, the sum leaves them out and its interval holds them, with a tenth to spare. The last call may be
 * one more long one.
 */
static void add_gap_class(struct gap_estimate *estimate, const struct gap_class *classes, size_t index) {
    double unseen = (double)LOAD(classes[index].unseen_ticks), size = gap_class_size(index);
    double inside = 0, seen = 0;
    for (size_t reach = 0; reach < 2 && seen == 0; reach++)
        for (size_t i = index < reach ? 0 : index - reach; i <= index + reach && i < GAP_CLASSES; i++) {
            inside += LOAD(classes[i].inside);
            seen += (double)LOAD(classes[i].inside) + LOAD(classes[i].outside);
        }
    /* Where a few gaps stand alone, those of other sizes were most likely something else, such as preemption. */
    if (inside == 0 && !LOAD(classes[index].outside) && (seen == 0 || LOAD(classes[index].unseen) <= FEW_GAPS))
        estimate->upward_sd += 1.1 * unseen / NORMAL_95;
    double beside = (double)LOAD(classes[index].beside_ticks) * (double)LOAD(classes[index].unseen) / fmax(seen, 1);
    estimate->sum += beside;
    estimate->sd += beside / sqrt(fmax(seen, 1)) / NORMAL_95;
    if (inside == 0 || unseen == 0)
        return;
    double chance = (inside + 1) / (seen + 2);
    estimate->sum += unseen * inside / seen;
    estimate->squares += unseen * inside / seen * size;
    /* Spells see what follows a gap, which is no fair sample. So where both kinds were seen, any mix is allowed for. */
    double spread = inside < seen ? fmax(inside, seen - inside) / seen / NORMAL_95 : sqrt(chance * (1 - chance) / seen);
    estimate->sd += unseen * spread + size / NORMAL_95;
}

/*
 * Delays too short for a spell may lie in the zone or not. The sample shows calls that are common, so only the longest
 * few can have been missed. The counts show as little as 2 in 5 of their time, since the usual period has grown by
 * the delays, which makes the other stretches early.
 */
static double most_ticks_missed(const struct gap_class *classes) {
    double calls = MOST_CALLS_MISSED, ticks = 0;
    for (size_t i = GAP_CLASSES; i-- > 0;) {
        double missed = fmin(fmax((double)LOAD(classes[i].faint), 0), calls);
        ticks += missed * gap_class_size(i);
        calls -= missed;
    }
    return 2.5 * ticks;
}

static int read_gaps(struct node_figures *figures, struct arena *arena, const struct hot_zone *hot) {
    figures->screened_calls = (double)LOAD(hot->screened_calls);
    figures->untimed_ticks = (double)LOAD(hot->untimed_ticks);
    arena_offset offset = LOAD(hot->gaps);
    const struct gap_class *classes = offset ? arena_view(arena, offset, GAP_CLASSES * sizeof *classes) : NULL;
    for (size_t i = 0; classes && i < GAP_CLASSES; i++)
        add_gap_class(&figures->gaps, classes, i);
    figures->gaps.upward_sd += classes ? most_ticks_missed(classes) / NORMAL_95 : 0;
    return offset && !classes ? -EBADMSG : 0;
}

struct cost_figures cost_figures_copy(struct arena *arena, const struct zone *zone) {
    arena_offset offset = LOAD(zone->cost);
    const struct call_cost *cost = offset ? arena_view(arena, offset, sizeof *cost) : NULL;
    if (!cost)
        return (struct cost_figures){0};
    return (struct cost_figures){(double)LOAD(cost->timed) / COST_CALLS, (double)LOAD(cost->inside) / COST_CALLS,
                                 (double)LOAD(cost->screened) / COST_CALLS, (double)LOAD(cost->untimed) / COST_CALLS};
}

static int read_value(struct distribution *into, struct arena *arena, const struct value *value) {
    struct value_totals totals;
    uint64_t count = copy_committed(&totals, &value->count, value->totals, sizeof totals);
    if (!isfinite(totals.sum.high + totals.sum.low + totals.squares.high + totals.squares.low + totals.min +
                  totals.max))
        return -EBADMSG;
    into->moments = (struct moments){count, totals.sum, totals.squares};
    into->min = totals.min;
    into->max = totals.max;
    into->flags = LOAD(value->rounded) ? ESTIMATED_QUANTILES : 0;
    int status = 0;
    arena_offset offset = LOAD(value->pages);
    for (size_t pages = 0; status == 0 && offset; pages++) {
        const struct value_page *page = arena_view(arena, offset, sizeof *page);
        if (!page || pages == VALUE_KEYS)
            return -EBADMSG;
        for (uint32_t i = 0; status == 0 && i < PAGE_BUCKETS; i++)
            status = distribution_add_tally(into, value_bucket_number(page->key, i), LOAD(page->counts[i]));
        offset = page->next;
    }
    /* A running thread's tallies may be a few values ahead of its totals. */
    for (size_t i = 0; i < into->tallies.count; i++)
        count -= into->tallies.items[i].count;
    into->flags |= count ? ESTIMATED_QUANTILES : 0;
    return status == -EDOM ? -EBADMSG : status;
}

int node_figures_copy(struct node_figures *figures, struct arena *arena, arena_offset node, uint32_t kind) {
    *figures = (struct node_figures){0};
    const void *record = arena_view(arena, node, node_size(kind));
    if (!record)
        return -EBADMSG;
    const struct node *common = record;
    uint64_t discarded = (uint64_t)LOAD(common->discarded);
    figures->tally = (int64_t)((uint64_t)LOAD(common->head.tally) - discarded);
    if (kind == KIND_ADOPTED)
        figures->measures.items = wide_of_integer(LOAD(common->head.items));
    int status = kind_is_zone(kind)   ? read_zone(figures, arena, record, kind == KIND_HOT)
                 : kind == KIND_VALUE ? read_value(&figures->measures.distribution, arena, record)
                                      : 0;
    if (status == 0 && kind == KIND_HOT)
        status = read_gaps(figures, arena, record);
    return status < 0 ? status : distribution_settle(&figures->measures.distribution);
}
