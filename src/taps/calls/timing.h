/* A zone for each wrapped call, and the thread's list of those that are open. */
#ifndef STINT_TAPS_CALLS_TIMING_H
#define STINT_TAPS_CALLS_TIMING_H

#include <stdbool.h>
#include <stdint.h>

/* Before the first wrapped call, and after the recorder has started. False if nothing can be timed. */
bool timing_start(void);

/* Between these, the thread works for the tap, and its calls are not recorded. False if it was doing so already. */
bool timing_begin_own_work(void);
void timing_end_own_work(void);

/* The calling thread's record if it has made a timed call, and otherwise NULL. */
struct probe_thread *timing_thread(void);

/* Ends the calls that a jump to this stack pointer leaves. */
void timing_jump_to(uintptr_t stack_pointer);
/* The thread is about to start a process that may go on with its variables. That one's calls are not recorded. */
void timing_expect_child(void);

#endif
