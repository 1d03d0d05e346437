#include "record/calibration.h"

#include "record/nodes.h"
#include "record/threads.h"

/* A machine's speed drifts, so one measurement does not stand for a long run. */
enum { ROUNDS = 5, SLOW_PATHS_PER_LOOK = 8, CALIBRATION_INTERVAL_US = 30000 };

/* A thread with one zone, all in no arena. */
struct scratch {
    struct thread thread;
    _Alignas(RECORD_ALIGNMENT) struct node root;
    struct hot_zone hot;
    uint16_t page[PAGE_BUCKETS];
};

uint64_t overhead_begin(const struct thread *thread) {
    return thread->clock_kind == CLOCK_KIND_REPLACED ? 0 : thread_ticks(thread);
}

void overhead_add(struct thread *thread, struct node *node, uint64_t ticks) {
    if ((int64_t)ticks <= 0 || thread->clock_kind == CLOCK_KIND_REPLACED)
        return;
    thread->overhead += ticks;
    while (node && (!kind_is_zone(node->kind) || (node->kind == KIND_HOT && !((struct zone *)node)->timed_into)))
        node = node->parent;
    if (node && !(node->head.attention & ATTEND_SKIP))
        STORE(((struct zone *)node)->slow_ticks, ((struct zone *)node)->slow_ticks + ticks);
}

void overhead_end(struct thread *thread, uint64_t start) {
    overhead_add(thread, current_node(thread), overhead_begin(thread) - start);
}

static void scratch_prepare(struct scratch *scratch, const struct name *name) {
    struct zone *zone = &scratch->hot.zone;
    scratch->thread = (struct thread){{&scratch->root.head, 0}, recorder->clock_kind, .root = &scratch->root};
    scratch->root = (struct node){.head = {.slots = scratch->root.first_slots, .mask = 1}, .kind = KIND_ROOT};
    scratch->root.first_slots[name->id & 1] =
        (struct stint_slot){name->id, (int32_t)((char *)zone - (char *)&scratch->root)};
    zone->node = (struct node){.parent = &scratch->root, .kind = name->kind};
    if (name->kind == KIND_HOT)
        zone->node.frame = FRAME_UNKNOWN;
    zone->slow_floor = INT64_MAX;
    for (size_t page = 0; page < ZONE_PAGES; page++)
        zone->pages[page] = (int32_t)((char *)scratch->page - (char *)zone);
}

static uint64_t recorded_ticks(struct zone *zone) {
    return zone_totals(zone)->folded.sum + zone_totals(zone)->parked - zone->overhead_ticks;
}

/* Gives the means of the rounds that were neither cold nor interrupted. */
static int64_t measure(struct scratch *scratch, const struct name *name, const struct calibration *calibration,
                       int64_t due, int64_t *inside) {
    uint64_t whole[ROUNDS], recorded[ROUNDS], least = UINT64_MAX, all = 0, all_recorded = 0;
    struct zone *zone = &scratch->hot.zone;
    for (int round = 0; round < ROUNDS; round++) {
        zone->node.head.due = due;
        scratch->hot.next_sample = INT64_MAX;
        uint64_t before = recorded_ticks(zone), start = thread_ticks(&scratch->thread);
        calibration->repeat(name, COST_CALLS);
        whole[round] = thread_ticks(&scratch->thread) - start;
        recorded[round] = recorded_ticks(zone) - before;
        least = whole[round] < least ? whole[round] : least;
    }
    int64_t rounds = 0;
    for (int round = 0; round < ROUNDS; round++)
        if (whole[round] - least <= least / 4)
            all += whole[round], all_recorded += recorded[round], rounds++;
    *inside = (int64_t)all_recorded / rounds;
    return (int64_t)all / rounds;
}

static void add_to_mean(int64_t *mean, int64_t sample, int64_t count) {
    STORE(*mean, LOAD(*mean) + (sample - LOAD(*mean)) / count);
}

/* A signal handler's zones must not find the scratch thread. */
SLOW_PATH void measure_cost(struct call_cost *cost, const struct name *name, const struct calibration *calibration) {
    UNINTERRUPTED;
    struct scratch scratch = {0};
    scratch_prepare(&scratch, name);
    struct stint_thread *own = stint_thread_v1;
    stint_thread_v1 = &scratch.thread.head;
    int64_t inside = 0, count = __atomic_add_fetch(&cost->measurements, 1, __ATOMIC_RELAXED);
    add_to_mean(&cost->timed, measure(&scratch, name, calibration, 0, &inside), count);
    add_to_mean(&cost->inside, inside, count);
    if (name->kind == KIND_HOT) {
        add_to_mean(&cost->screened, measure(&scratch, name, calibration, DUE_SCREENING, &inside), count);
        add_to_mean(&cost->untimed, measure(&scratch, name, calibration, INT64_MAX, &inside), count);
    }
    stint_thread_v1 = own;
}

void calibrate(struct thread *thread, const struct name *name, struct calibration *calibration) {
    arena_offset cost = LOAD(calibration->cost);
    bool is_scratch = !thread->root_offset;
    if ((cost && ++thread->slow_paths % SLOW_PATHS_PER_LOOK) || is_scratch || thread->clock_kind == CLOCK_KIND_REPLACED)
        return;
    uint64_t start = overhead_begin(thread), due = LOAD(calibration->due);
    if (cost && (int64_t)(start - due) < 0)
        return;
    if (!cost && !(cost = recorder_offset(arena_allocate(&recorder->arena, sizeof(struct call_cost)))))
        return;
    /* The tick's length takes a while to find at the start, and a counter's is near enough to a nanosecond. */
    STORE(calibration->due, start + CALIBRATION_INTERVAL_US * (due ? thread_microsecond(thread) : 1000));
    measure_cost(recorder_at(cost), name, calibration);
    STORE(calibration->cost, cost);
    overhead_end(thread, start);
}

void calibrate_zone(struct thread *thread, struct node *node, struct calibration *calibration) {
    if (!thread->root_offset || (node->kind != KIND_ZONE && node->kind != KIND_HOT))
        return;
    calibrate(thread, node_name(node), calibration);
    if (!((struct zone *)node)->cost)
        STORE(((struct zone *)node)->cost, LOAD(calibration->cost));
}
