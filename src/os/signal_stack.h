/* The stack that sigaltstack sets, whose addresses say nothing about those of the thread's own. */
#ifndef STINT_OS_SIGNAL_STACK_H
#define STINT_OS_SIGNAL_STACK_H

#include <signal.h>
#include <stdbool.h>
#include <stddef.h>

static inline bool signal_stack_is_in_use(void) {
    stack_t current;
    return sigaltstack(NULL, &current) == 0 && current.ss_flags & SS_ONSTACK;
}

#endif
