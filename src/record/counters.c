#include "record/counters.h"

#include "record/names.h"
#include "record/nodes.h"
#include "record/ring.h"
#include "record/samples.h"
#include "record/threads.h"

#include <math.h>
#include <string.h>

/* Beyond this, squares overflow. */
#define LARGEST_VALUE 1e140

void node_count(struct thread *thread, struct node *owner, const struct name *name, int64_t amount) {
    struct node *counter = node_child(thread, owner, name);
    if (counter)
        STORE(counter->head.tally, (int64_t)((uint64_t)counter->head.tally + (uint64_t)amount));
}

void node_add_value(struct thread *thread, struct node *owner, const struct name *name, double number) {
    if (owner->head.attention & ATTEND_SKIP)
        return;
    if (!(fabs(number) <= LARGEST_VALUE)) {
        thread_warn(thread, "values of \"%.200s\" that were NaN or beyond 1e140 are left out", name ? name->text : "");
        return;
    }
    struct node *value = node_child(thread, owner, name);
    if (!value)
        return;
    value_add((struct value *)value, number + 0.0, 1); /* -0 becomes 0 */
    if (thread->traces) {
        uint64_t bits = 0;
        memcpy(&bits, &number, sizeof bits);
        ring_push(thread, value, thread_ticks(thread), bits);
    }
}

static int64_t wrapping_sum(int64_t one, int64_t other, int sign) {
    return (int64_t)((uint64_t)one + (uint64_t)sign * (uint64_t)other);
}

static void add_counts_below(struct thread *thread, struct node *zone, struct node *parent, bool discards) {
    uint32_t cursor = 0;
    for (struct node *child = NULL; (child = node_next_child(parent, &cursor));) {
        if (kind_is_zone(child->kind))
            add_counts_below(thread, zone, child, discards);
        struct node *window = child->kind == KIND_COUNTER && parent != zone
                                  ? node_child(thread, zone, ((struct counter *)child)->window_name)
                                  : NULL;
        if (!window)
            continue;
        int64_t counted = wrapping_sum(child->head.tally, child->discarded, -1);
        ((struct window *)window)->below = wrapping_sum(((struct window *)window)->below, counted, 1);
        STORE(window->discarded, wrapping_sum(window->discarded, counted, discards));
    }
}

/* Notes where the counters below stand, and may discard what they have gained since the last time. */
static void note_counts_below(struct thread *thread, struct node *zone, bool discards) {
    for (uint32_t children = 0; children != zone->child_count;) {
        /* A new window may move the children, so the walk is done again until it makes none. */
        children = zone->child_count;
        uint32_t cursor = 0;
        for (struct node *child = NULL; (child = node_next_child(zone, &cursor));) {
            if (child->kind != KIND_WINDOW)
                continue;
            STORE(child->discarded, wrapping_sum(child->discarded, ((struct window *)child)->below, -(int)discards));
            ((struct window *)child)->below = 0;
        }
        add_counts_below(thread, zone, zone, discards);
    }
}

void counters_skip_call(struct thread *thread, struct node *zone) {
    if (!LOAD(recorder->newest_counter))
        return;
    uint32_t cursor = 0;
    for (struct node *child = NULL; (child = node_next_child(zone, &cursor));)
        if (child->kind == KIND_COUNTER)
            STORE(child->discarded, wrapping_sum(child->head.tally, ((struct counter *)child)->kept, -1));
    note_counts_below(thread, zone, true);
}

void counters_begin_skipping(struct thread *thread) {
    for (struct node *node = thread->root; node; node = recorder_at(node->next))
        if (kind_is_zone(node->kind))
            note_counts_below(thread, node, false);
}

void stint_count_v1(struct stint_site *site, int64_t n) {
    struct thread *thread = thread_recording();
    if (thread)
        node_count(thread, current_node(thread), name_of_site(KIND_COUNTER, site), n);
}

void stint_count(const char *name, int64_t n) {
    struct thread *thread = thread_recording();
    if (thread)
        node_count(thread, current_node(thread), name_of(KIND_COUNTER, name), n);
}

void stint_value_v1(struct stint_site *site, double x) {
    struct thread *thread = thread_recording();
    if (thread)
        node_add_value(thread, current_node(thread), name_of_site(KIND_VALUE, site), x);
}

void stint_value(const char *name, double x) {
    struct thread *thread = thread_recording();
    if (thread)
        node_add_value(thread, current_node(thread), name_of(KIND_VALUE, name), x);
}

void stint_items(uint64_t n) {
    struct thread *thread = thread_recording();
    if (thread)
        STORE(thread->head.current->items, thread->head.current->items + n);
}
