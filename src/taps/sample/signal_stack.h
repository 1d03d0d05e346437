/*
 * The sampler's handler runs on a stack for signals, since a thread's own may be nearly full. That is the program's if
 * it has set one with enough room. Otherwise the sampler lends its own, and the program still sees what it has set.
 */
#ifndef STINT_TAPS_SAMPLE_SIGNAL_STACK_H
#define STINT_TAPS_SAMPLE_SIGNAL_STACK_H

#include <stdbool.h>
#include <stddef.h>

/* Both are about the calling thread. */
void signal_stack_lend(void *memory, size_t size);
/* False if the thread is running on it. */
bool signal_stack_take_back(void);

#endif
