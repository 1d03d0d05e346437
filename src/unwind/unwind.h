/* Stacks from .eh_frame, so without frame pointers. It takes no lock and allocates nothing: a signal handler may call
 * it. */
#ifndef STINT_UNWIND_UNWIND_H
#define STINT_UNWIND_UNWIND_H

#include "base/stack_frame.h"
#include "unwind/rules.h"

enum { UNWIND_CACHE_BITS = 11 };

/* What an address needs to be unwound again, in the usual case. */
struct cached_rule {
    uintptr_t address;
    struct stack_frame frame;
    int32_t cfa_offset;
    int16_t return_offset, fp_offset; /* from the CFA. The second is 0 if the frame pointer stays */
    uint8_t kind;
};

/* For one thread at a time. Start with all zeros but for `target`. */
struct unwinder {
    struct unwind_target target;
    struct rule_table rules;
    struct registers registers, caller; /* the first are those of the last frame, after a stack that is not whole */
    _Alignas(64) struct cached_rule cache[1 << UNWIND_CACHE_BITS];
};

struct unwound {
    size_t count;
    bool is_whole;
};

/* Fills `frames`, innermost first. `room` is at least 1. */
struct unwound unwind(struct unwinder *unwinder, const struct registers *registers, struct stack_frame *frames,
                      size_t room);
/* The same where the frame pointer is not known. It searches the stack for that if a function needs it. */
struct unwound unwind_without_frame_pointer(struct unwinder *unwinder, const struct registers *registers,
                                            struct stack_frame *frames, size_t room);

/* After a module has gone, whose addresses another may get. */
void unwinder_forget(struct unwinder *unwinder);

#endif
