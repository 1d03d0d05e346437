/* A zone's slowest calls, from the arena to its series. */
#include "snapshot/gather.h"

#include "snapshot/node_figures.h"

#include <inttypes.h>
#include <math.h>

uint64_t gather_monotonic_ns(const struct gathering *gathering, uint64_t ticks) {
    const struct clock_point *origin = &gathering->walk.arena->header->origin;
    if (gathering->process->clock_kind == CLOCK_KIND_COUNTER)
        ticks =
            origin->ns + (uint64_t)fmin(fmax((double)(int64_t)(ticks - origin->ticks) * gathering->tick_ns, 0), 0x1p62);
    return ticks ? ticks : 1;
}

static void add_kept_call(struct gathering *gathering, struct series *series, const struct kept_call *kept) {
    struct walk *walk = &gathering->walk;
    struct slow_call call = {(double)kept->ticks * gathering->tick_ns, (double)kept->start,
                             .thread_id = kept->thread_id, .was_suspended = kept->was_suspended};
    if (call.value <= SLOW_CALL_US * 1000)
        return;
    if (gathering->process->clock_kind != CLOCK_KIND_REPLACED) {
        uint64_t start = gather_monotonic_ns(gathering, kept->start);
        call.start_ns = fmax((double)(int64_t)(start - walk->arena->header->origin.ns), 0);
        call.unix_us = (start + gathering->unix_offset_ns) / 1000;
    }
    char tag[TAG_TEXT_LIMIT + 1];
    if (kept->tag.kind == ATTEND_TAG_NUMBER)
        snprintf(tag, sizeof tag, "%" PRIu64, kept->tag.number);
    else
        snprintf(tag, sizeof tag, "%.*s", TAG_TEXT_LIMIT, kept->tag.text);
    call.tag = *tag ? tag : NULL;
    walk_fail(walk, slow_calls_add(&series->slowest, walk->profile, &call));
}

void gather_slow_calls(struct gathering *gathering, const struct node *node, const struct node_figures *figures,
                       struct series *series) {
    const struct snapshot_history *history = gathering->request->history;
    const struct zone *zone = walk_zone(&gathering->walk, node);
    if (!zone || gathering->request->selection || (history && !history->takes_slow_calls))
        return;
    struct kept_calls *list = (struct kept_calls *)walk_record(
        &gathering->walk, LOAD(zone->slowest[history ? KEPT_OF_INTERVAL : KEPT_OF_RUN]), sizeof *list);
    for (size_t i = 0; list && i < KEPT_CALL_SLOTS; i++) {
        struct kept_call kept;
        uint64_t number = LOAD(list->slots[i].number);
        /* The number comes last in the copy, so it shows a write that began meanwhile. */
        copy_words(&kept, &list->slots[i], sizeof kept);
        if (kept.number == number && number > figures->calls_before && number <= figures->calls_so_far)
            add_kept_call(gathering, series, &kept);
    }
    if (list && history)
        STORE(list->taken, figures->calls_so_far);
}
