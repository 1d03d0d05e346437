/*
 * For a thread that unwinds its own stack very often. Its stacks mostly differ only at their inner ends. The trail
 * keeps the words that led from each frame of the previous stack to its caller. Once the unwinder reaches one of those
 * frames again, and the words from there outwards are the same, the rest of the stack must be too.
 */
#ifndef STINT_UNWIND_TRAIL_H
#define STINT_UNWIND_TRAIL_H

#include "unwind/unwind.h"

enum { TRAIL_LIMIT = 4096 };

struct trail_step {
    uintptr_t address, sp, fp;
    struct trail_word {
        const uintptr_t *place;
        uintptr_t value;
    } link, saved_fp; /* the second is the first again where the callers do not depend on it */
    struct stack_frame frame;
    bool needs_fp; /* it or a caller is found by `fp` */
};

/* All zeros is empty. Empty it after unwinder_forget. */
struct trail {
    size_t count;
    struct trail_step steps[TRAIL_LIMIT]; /* outermost first */
    struct trail_step fresh[TRAIL_LIMIT]; /* innermost first */
};

/*
 * Brings the trail up to date, and `frames` with it, which are outermost first. The first `*unchanged` stay as they
 * were. It reads only within `stack`. False, with an empty trail, if a frame needs more than its cached rule.
 */
bool trail_follow(struct trail *trail, struct unwinder *unwinder, const struct registers *registers,
                  struct memory_window stack, struct stack_frame frames[static TRAIL_LIMIT], size_t *unchanged);

#endif
