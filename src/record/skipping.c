#include "record/skipping.h"

#include "record/nodes.h"
#include "record/samples.h"
#include "record/threads.h"

static int64_t wrapping_sum(int64_t one, int64_t other, int sign) {
    return (int64_t)((uint64_t)one + (uint64_t)sign * (uint64_t)other);
}

static bool is_skipping(const struct node *node) {
    return kind_is_zone(node->kind) && LOAD(((const struct zone *)node)->skips_left);
}

static void add_counts_below(struct thread *thread, struct node *row, struct node *parent, bool discards) {
    uint32_t cursor = 0;
    for (struct node *child = NULL; (child = node_next_child(parent, &cursor));) {
        if (kind_is_zone(child->kind))
            add_counts_below(thread, row, child, discards);
        const struct counter *counter = child->kind == KIND_COUNTER && parent != row ? (struct counter *)child : NULL;
        struct window *window = counter ? (struct window *)node_child(thread, row, counter->window_name) : NULL;
        if (!window)
            continue;
        int64_t counted = is_skipping(parent) ? counter->kept : wrapping_sum(child->head.tally, child->discarded, -1);
        window->below = wrapping_sum(window->below, counted, 1);
        STORE(window->node.discarded, wrapping_sum(window->node.discarded, counted, discards));
    }
}

/* Notes in the windows of `row` where the counters below `top` stand, and may discard their gain since the last time.
 */
static void note_counts_below(struct thread *thread, struct node *row, struct node *top, bool discards) {
    uint32_t children = 0;
    do { /* A new window may move the children, so the walk is done again until it makes none. */
        children = row->child_count;
        uint32_t cursor = 0;
        for (struct window *window = NULL; (window = node_next_window(row, &cursor));) {
            STORE(window->node.discarded, wrapping_sum(window->node.discarded, window->below, -(int)discards));
            window->below = 0;
        }
        add_counts_below(thread, row, top, discards);
    } while (children != row->child_count);
}

static void discard_own_counts(struct node *owner) {
    uint32_t cursor = 0;
    for (struct node *child = NULL; (child = node_next_child(owner, &cursor));)
        if (child->kind == KIND_COUNTER)
            STORE(child->discarded, wrapping_sum(child->head.tally, ((struct counter *)child)->kept, -1));
}

void skip_call(struct thread *thread, struct zone *zone) {
    struct node *node = &zone->node;
    zone_undo_call(zone);
    if (LOAD(recorder->has_counters)) {
        discard_own_counts(node);
        note_counts_below(thread, node, node, true);
    }
    if (node->kind == KIND_HOT)
        STORE(node->discarded, node->discarded + 1);
    zone->timed_into = NULL;
    STORE(zone->skipped, zone->skipped + 1);
    STORE(zone->skips_left, zone->skips_left - 1);
    if (zone->skips_left)
        return;
    node->head.attention &= ~(uint32_t)ATTEND_SKIP;
    if (node->is_given)
        threads_change_state(STATE_ADOPTION_DUE, 0);
}

void skip_anew(struct thread *thread) {
    for (struct node *node = thread->root; node; node = recorder_at(node->next))
        if (kind_is_zone(node->kind))
            note_counts_below(thread, node, node, false);
}

static void mark_skipped(struct node *adopted, bool is_skipped) {
    STORE(((struct adoption *)adopted)->is_skipped, is_skipped);
    adopted->head.attention = (adopted->head.attention & ~(uint32_t)ATTEND_SKIP) | (is_skipped ? ATTEND_SKIP : 0);
}

/* The adopted node has the windows of the zone that it stands for, and gets a child for each zone further up. */
void skip_begin_adoption(struct thread *thread, struct node *adopted) {
    if (!recorder->skip || adopted->kind != KIND_ADOPTED)
        return;
    for (const struct node *zone = adopted; (zone = node_shown_parent(zone));) {
        struct node *row = is_skipping(zone) ? node_adopt(thread, adopted, zone) : NULL;
        if (row && row->path_hash == zone->path_hash) {
            note_counts_below(thread, row, adopted, false);
            mark_skipped(row, true);
        }
    }
    ((struct adoption *)adopted)->kept_items = adopted->head.items;
    uint32_t cursor = 0;
    for (struct node *child = NULL; (child = node_next_child(adopted, &cursor));)
        if (child->kind == KIND_COUNTER)
            node_arm(child);
}

static void discard_adoption(struct thread *thread, struct node *row, struct node *adopted) {
    if (row->kind == KIND_ADOPTED && row->head.attention & ATTEND_SKIP) {
        note_counts_below(thread, row, adopted, true);
        mark_skipped(row, false);
    }
}

void skip_end_adoption(struct thread *thread, struct node *adopted) {
    if (!recorder->skip || adopted->kind != KIND_ADOPTED)
        return;
    if (adopted->head.attention & ATTEND_SKIP) {
        STORE(adopted->head.items, ((struct adoption *)adopted)->kept_items);
        discard_own_counts(adopted);
    }
    discard_adoption(thread, adopted, adopted);
    uint32_t cursor = 0;
    for (struct node *child = NULL; (child = node_next_child(adopted, &cursor));)
        discard_adoption(thread, child, adopted);
}
