/* The loops that look at every byte, once for each kind of vector instruction. None reads outside its text. */
#ifndef STINT_SCAN_VECTOR_H
#define STINT_SCAN_VECTOR_H

#include "scan/filter.h"

enum { VECTOR_BLOCK = 64 };

struct survey {
    size_t newlines;
    bool dirty; /* it holds an escape, or a CR with no LF after it */
};

struct vector_path {
    const char *name;
    bool (*supported)(void);
    struct survey (*survey)(struct span text);
    /* Lists where any of three bytes stand, and returns how often. `offsets` needs room for VECTOR_BLOCK more. */
    size_t (*index)(struct span text, char first, char second, char third, uint32_t *offsets);
    /* The first place where one of the filter's literals starts, or NULL. */
    const char *(*find)(struct span text, const struct filter *filter);
};

/* The fastest first, and ended by NULL. The last is portable. */
extern const struct vector_path *const vector_paths[];

/* The fastest that this CPU has. */
const struct vector_path *vector_best(void);

#endif
