/* Finding zones that cross, as those of two fibers or coroutines on one thread do. */
#ifndef STINT_RECORD_FIBERS_H
#define STINT_RECORD_FIBERS_H

#include "arena/layout.h"

/* No two stacks' frames are likely to be as near. */
enum { NEAR_FRAME_BYTES = 4096 };

/* A zone that ends by hand keeps the address of its begin's frame in a field that only hot zones need. 0 is unknown. */
static inline void node_set_begin_address(struct node *node, uintptr_t address) {
    node->head.due = (int64_t)address;
}

static inline bool node_began_near(const struct node *node, uintptr_t address) {
    return address - (uintptr_t)node->head.due + NEAR_FRAME_BYTES < 2 * NEAR_FRAME_BYTES;
}

/* For an end by hand, in the frame at `address`, that is about to close `node`. */
void crossing_check_end(struct node *node, uintptr_t address);
/* For the end of a block whose zone is not open on this thread. */
void crossing_note_block(struct node *node);

#endif
