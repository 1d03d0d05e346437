/* Removes what terminals and CI systems add to a program's output. */
#ifndef STINT_SCAN_INPUT_CLEAN_H
#define STINT_SCAN_INPUT_CLEAN_H

#include "scan/span.h"

/* What stands before a program's own lines, as bits. */
enum prefix {
    PREFIX_TIMESTAMP = 1,
    PREFIX_CONTAINER = 2, /* from `docker compose logs` or `kubectl logs --prefix` */
};

/* The prefixes that the first lines of `head` have. It has no colour codes. */
unsigned clean_find_prefixes(struct span head);
/* The length of those of the `prefixes` that `line` starts with. */
size_t clean_prefix_length(struct span line, unsigned prefixes);

/* Drops colour codes and the `prefixes`; a CR with no LF becomes an LF, and a no-break space, as in text pasted from a
 * page, a space. Works in place, and returns the length. */
size_t clean_text(char *bytes, size_t length, unsigned prefixes);

#endif
