/* Which of the stack above the calling thread's frames can be read. A signal handler or malloc may ask. */
#ifndef STINT_OS_LOADER_STACK_REACH_H
#define STINT_OS_LOADER_STACK_REACH_H

#include "os/stack.h"

/* Each thread has its own. All zeros knows nothing. */
struct stack_reach {
    struct stack_bounds known; /* of the thread's own stack, which stays as long as the thread does */
    uintptr_t floor;           /* all below it belongs to other stacks, which may be freed at any time */
};

/* Whether the page that starts at the address can be read. */
bool stack_reach_has_page(struct stack_reach *reach, uintptr_t page);

#endif
