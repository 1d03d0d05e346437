/* Finding zones that cross, as those of two fibers or coroutines on one thread do. */
#ifndef STINT_RECORD_FIBERS_H
#define STINT_RECORD_FIBERS_H

#include "arena/layout.h"

/* Frames on two stacks are farther apart than the first. A tail call or a wrapper moves one by less than the second. */
enum { SAME_STACK_BYTES = 4096, SAME_PLACE_BYTES = 1024 };

/* A zone that ends by hand keeps the address of its begin's frame in a field that only hot zones need. 0 is unknown. */
static inline void node_set_begin_address(struct node *node, uintptr_t address) {
    node->head.due = (int64_t)address;
}

static inline bool node_began_within(const struct node *node, uintptr_t address, uintptr_t bytes) {
    return address - (uintptr_t)node->head.due + bytes < 2 * bytes;
}

/* For an end by hand, in the frame at `address`, that is about to close `node`. */
void crossing_check_end(struct node *node, uintptr_t address);
/* For the end of a block whose zone is not open on this thread. */
void crossing_note_block(struct node *node);

#endif
