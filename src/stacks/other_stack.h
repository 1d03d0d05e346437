/* Unwinding the stack of a blocked thread from outside its process. */
#ifndef STINT_STACKS_OTHER_STACK_H
#define STINT_STACKS_OTHER_STACK_H

#include "arena/arena.h"
#include "os/sampling/blocked_thread.h"
#include "unwind/unwind.h"

/* What is known of one process. */
struct other_stack;

/* Its modules are added to `arena`. NULL when memory is short. */
struct other_stack *other_stack_create(struct arena *arena);
/* Accepts NULL. */
void other_stack_free(struct other_stack *stack);

/*
 * Fills `frames`, innermost first. Of the C library's frames at the inner end, it keeps only the function that the
 * program called. `unloads` is the process's. It gives no frames if the thread has moved on.
 */
struct unwound other_stack_unwind(struct other_stack *stack, pid_t thread, uint32_t unloads,
                                  const struct blocked_thread *place, struct stack_frame *frames, size_t room);

#endif
