/* "Did you mean": the known word that is nearest to a mistyped one. */
#ifndef STINT_BASE_SUGGEST_H
#define STINT_BASE_SUGGEST_H

#include <stddef.h>

/* Start with only `typed` set, and offer each known word. */
struct suggestion {
    const char *typed;
    const char *best; /* NULL while none is near enough */
    size_t distance;
};

void suggestion_offer(struct suggestion *suggestion, const char *known);

#endif
