#include "record/counters.h"

#include "record/names.h"
#include "record/nodes.h"
#include "record/ring.h"
#include "record/samples.h"
#include "record/threads.h"

#include <string.h>

/* Beyond this, squares overflow. */
#define LARGEST_VALUE 1e140
/* Below this, the last bits of a square underflow. */
#define TINY_VALUE 1e-130

static uint64_t bits_of(double number) {
    uint64_t bits = 0;
    memcpy(&bits, &number, sizeof bits);
    return bits;
}

/* Ordered as the absolute values are, with NaN last. To compare a NaN or a subnormal as a double could trap. */
static uint64_t magnitude_of(double number) {
    return bits_of(number) << 1;
}

/* Its traces stay in the sums, so all later additions come here too. */
__attribute__((noinline, cold)) static void add_with_tiny_values(struct value *value, double number) {
    GUARDED_FLOATS;
    value->has_tiny = true;
    value_add(value, number, 1);
}

void node_count(struct thread *thread, struct node *owner, const struct name *name, int64_t amount) {
    struct node *counter = node_child(thread, owner, name);
    if (counter)
        STORE(counter->head.tally, (int64_t)((uint64_t)counter->head.tally + (uint64_t)amount));
}

void node_add_value(struct thread *thread, struct node *owner, const struct name *name, double number) {
    if (owner->head.attention & ATTEND_SKIP)
        return;
    uint64_t magnitude = magnitude_of(number);
    if (magnitude > magnitude_of(LARGEST_VALUE)) {
        thread_warn(thread, "values of \"%.200s\" that were NaN or beyond 1e140 are left out", name ? name->text : "");
        return;
    }
    struct value *value = (struct value *)node_child(thread, owner, name);
    if (!value)
        return;
    if (UNLIKELY(bits_of(number) == bits_of(-0.0)))
        number = 0;
    if (UNLIKELY(magnitude - 1 < magnitude_of(TINY_VALUE) || value->has_tiny))
        add_with_tiny_values(value, number);
    else
        value_add(value, number, 1);
    if (thread->traces && !thread->trace_least_ticks)
        ring_push(thread, &value->node, thread_ticks(thread), bits_of(number));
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
    struct node *node = thread ? current_node(thread) : NULL;
    while (node && node_is_state(node))
        node = node->parent;
    if (node)
        STORE(node->head.items, node->head.items + n);
}
