/* The functions whose calls the tap has to see, whether or not they are timed. */
#ifndef STINT_TAPS_CALLS_HOOKS_H
#define STINT_TAPS_CALLS_HOOKS_H

#include "taps/calls/wrapper.h"

/* Runs before the call, and may change its arguments and its target. */
typedef void call_hook(struct call_frame *frame);

/* NULL for any other function. */
call_hook *hooks_find(const char *symbol);

#endif
