/* Times the fast path itself, on records that are in no arena. */
#include "arena/calls.h"
#include "snapshot/snapshot.h"

enum { COST_ROUNDS = 5, COST_CALLS = 200 };

static inline uint64_t cost_ticks(enum clock_kind clock) {
    return clock == CLOCK_KIND_COUNTER ? counter_read() : clock_read_ns(CLOCK_MONOTONIC);
}

double zone_cost_ticks(enum clock_kind clock) {
    if (clock == CLOCK_KIND_REPLACED)
        return 0;
    struct {
        struct thread thread;
        struct node parent;
        struct zone zone;
        uint16_t page[PAGE_BUCKETS];
    } scratch = {.zone.node.parent = &scratch.parent};
    for (size_t page = 0; page < ZONE_PAGES; page++)
        scratch.zone.pages[page] = (int32_t)((char *)scratch.page - (char *)&scratch.zone);

    uint64_t least = UINT64_MAX;
    for (int round = 0; round < COST_ROUNDS; round++) {
        uint64_t start = cost_ticks(clock);
        for (int call = 0; call < COST_CALLS; call++) {
            zone_push(&scratch.thread, &scratch.zone, 0);
            scratch.zone.start = cost_ticks(clock);
            zone_try_finish(&scratch.zone, cost_ticks(clock));
            set_current_node(&scratch.thread, &scratch.parent);
        }
        uint64_t spent = cost_ticks(clock) - start;
        least = spent < least ? spent : least;
    }
    return (double)least / COST_CALLS;
}
