/* Each wrapped function has a stub, a few instructions that take the place of its address and lead to the wrapper. */
#ifndef STINT_TAPS_CALLS_STUBS_H
#define STINT_TAPS_CALLS_STUBS_H

#include "record/probe.h"

enum { STUB_LIMIT = 1 << 17 };

struct call_frame;

struct callee {
    const void *target;            /* the function, or the loader's code that will bind the call and store it here */
    const struct probe_name *name; /* set by the first call that is timed */
    bool is_passed_on;             /* its calls are not timed */
    bool is_address;               /* its stub stands for the function's address, wherever a module has that */
    const void *key;               /* the function's address, or the slot of a call that is bound lazily */
    const void *code;              /* where the function is likely to start, or NULL */
    const char *symbol;
    const char *title;                      /* of its zone; NULL if it has a stub only for its hook */
    void (*hook)(struct call_frame *frame); /* NULL, or what runs before each call */
    const void *stub;
    struct callee *next;
};

/* These two are for one thread at a time. With a symbol of NULL, this finds any whose stub stands for that address. */
struct callee *stubs_find(const void *key, const char *symbol);
/* Copies the callee and its texts. NULL if there are too many, or the system allows no new code. */
struct callee *stubs_add(const struct callee *callee);

/* NULL unless the address is a stub's. */
const struct callee *stubs_callee_at(const void *address);

#endif
