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
