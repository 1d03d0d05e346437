/* Unwinding the stack of the calling thread, from its signal handler. */
#ifndef STINT_TAPS_SAMPLE_OWN_STACK_H
#define STINT_TAPS_SAMPLE_OWN_STACK_H

#include "os/sampling/mappings.h"
#include "unwind/unwind.h"

/* A deeper stack is incomplete. Following this many frames takes a tenth of the usual period. */
enum { FRAME_LIMIT = 16384 };

/* One for each thread. */
struct own_stack {
    struct unwinder unwinder;
    struct memory_window known; /* the part of the thread's own stack that has been found readable */
    uint32_t unloads;
    bool may_open_files;
    struct mapping_reader mappings;
    struct stack_frame frames[FRAME_LIMIT];
};

/* `stack` starts as all zeros. Its own thread calls this. */
void own_stack_prepare(struct own_stack *stack);

/* Fills `stack->frames`. `context` is the handler's. */
struct unwound own_stack_unwind(struct own_stack *stack, const void *context, bool may_open_files);

#endif
