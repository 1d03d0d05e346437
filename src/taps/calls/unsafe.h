/* The functions that would notice the wrapper's frame, or never come back to it. */
#ifndef STINT_TAPS_CALLS_UNSAFE_H
#define STINT_TAPS_CALLS_UNSAFE_H

/* The end of a sentence that starts with "it", or NULL if none is known. `code` may be NULL. It takes no lock. */
const char *unsafe_find_reason(const char *symbol, const void *code);

#endif
