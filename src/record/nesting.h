/* The stack of open zones, in all the cases that the fast path leaves: new nodes, limits, and ends that do not match.
 */
#ifndef STINT_RECORD_NESTING_H
#define STINT_RECORD_NESTING_H

#include "arena/layout.h"

enum { FRAME_ADDRESS_SHIFT = 16 };

/* MemorySanitizer does not see a call store its return address. */
#if __has_attribute(no_sanitize_memory)
#define UNCHECKED_READS __attribute__((no_sanitize_memory))
#else
#define UNCHECKED_READS
#endif

/*
 * Which call of which function a frame is, so that a zone which longjmp has left can be told from an open one: its
 * address, and the low bits of the return address that both ABIs keep after the saved frame pointer.
 */
UNCHECKED_READS static inline uint64_t frame_token(const void *frame) {
    return (uint64_t)(uintptr_t)frame << FRAME_ADDRESS_SHIFT | (uint16_t)((const uintptr_t *)frame)[1];
}

/* Where in the program a zone begins. */
struct call {
    uint64_t frame; /* a frame_token, or 0 if unknown */
    uintptr_t place;
    bool is_block; /* the end of its block ends it */
};

/* For a function that the program calls. */
#define CALL_FROM(caller_frame, block) ((struct call){(caller_frame), (uintptr_t)__builtin_return_address(0), (block)})

/*
 * Makes the named child the open node, and leaves the starting of its clock to the caller. Gives NULL while recording
 * is off, and the thread's sink when the zone is dropped. Every case still pairs with its end.
 */
struct node *nesting_open(struct thread *thread, const struct name *name, struct call call);

/* Ends the open node at `now`, whatever its kind. */
void nesting_close(struct thread *thread, uint64_t now);

/*
 * Each makes the zone to be ended the open node, giving up those inside it, and says whether there is one to close.
 * `site` may be NULL.
 */
bool nesting_reach_block(struct thread *thread, const struct node *node);
bool nesting_reach_manual(struct thread *thread, uint64_t frame, const struct stint_site *site);
void nesting_reach(struct thread *thread, const struct node *node);

/* Adds a call to a node of KIND_SPAN or KIND_MARK, which is never open. */
void span_add(struct thread *thread, struct zone *span, uint64_t start, uint64_t end);

/*
 * At the thread's or the program's end, which ends blocks but not zones that wait for an end by hand. Only inside
 * `exit` is the stack still there to show which blocks longjmp has left.
 */
void nesting_close_all(struct thread *thread, bool is_exit);

/* Makes an open zone start at the latest stint_reset. */
void zone_restart(struct zone *zone);

/* Makes the open node's parent the open one, with so many more ticks in its children. Records no call. */
void nesting_pop(struct thread *thread, uint64_t ticks_inside);

/* The next ends at this level belong to zones that were not recorded. */
void node_ignore_ends(struct node *node, uint32_t count);
/* Whether the next end at this level belongs to a zone that was not recorded; it is then used up. */
bool node_take_ignored_end(struct node *node);

#endif
