/* Removes what terminals and CI systems add to a program's output. */
#ifndef STINT_SCAN_INPUT_CLEAN_H
#define STINT_SCAN_INPUT_CLEAN_H

#include "scan/span.h"

/* The length of a CI's timestamp at the start of `line`, with the space after it, or 0. */
size_t clean_stamp_length(struct span line);

/* Drops colour codes, and timestamps if asked; a CR with no LF becomes an LF, and a no-break space, as in text pasted
 * from a page, a space. Works in place, and returns the length. */
size_t clean_text(char *bytes, size_t length, bool stamps);

#endif
