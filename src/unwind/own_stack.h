/* Unwinding the stack of the calling thread. A signal handler may do that. */
#ifndef STINT_UNWIND_OWN_STACK_H
#define STINT_UNWIND_OWN_STACK_H

#include "os/sampling/mappings.h"
#include "unwind/trail.h"

/* A deeper stack is incomplete. Following this many frames takes a tenth of the sampler's usual period. */
enum { FRAME_LIMIT = 16384 };

/* Gives the number for the frames of the module with that path, or 0 if it cannot just now. */
typedef uint32_t module_numberer(const char *path);

/* For one thread at a time. It starts as all zeros. */
struct own_stack {
    struct unwinder unwinder;
    uintptr_t top;
    struct memory_window known; /* the part of the thread's own stack that has been found readable */
    module_numberer *number_module;
    uint32_t unloads;
    bool may_open_files;
    struct mapping_reader mappings;
    struct stack_frame frames[FRAME_LIMIT];
};

/* For the thread whose own_stack_top is `top`. */
void own_stack_prepare(struct own_stack *stack, uintptr_t top, module_numberer *number_module);

/* What may change between two stacks. */
struct own_conditions {
    uint32_t unloads; /* a number that changes with each dlclose */
    bool may_open_files;
};

/* Fills `stack->frames`, innermost first. */
struct unwound own_stack_unwind(struct own_stack *stack, const struct registers *registers,
                                struct own_conditions conditions);
/* Fills them outermost first, by way of the trail. The first `*unchanged` are those of the previous call. */
struct unwound own_stack_retrace(struct own_stack *stack, struct trail *trail, const struct registers *registers,
                                 struct own_conditions conditions, size_t *unchanged);

#endif
