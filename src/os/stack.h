/* The calling thread's stack, which the program may have made very small. */
#ifndef STINT_OS_STACK_H
#define STINT_OS_STACK_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct stack_bounds {
    uintptr_t lowest;
    size_t size;
};

static inline bool stack_holds(struct stack_bounds stack, uintptr_t address) {
    return address - stack.lowest < stack.size;
}

/* Empty if they are unknown, and on the stack for signals. A coroutine runs outside them. */
struct stack_bounds stack_of_thread(void);

/* Calls `work` with room for making results, on another stack if need be, and returns what it returns. */
int stack_call_with_room(int (*work)(void *context), void *context);

#endif
