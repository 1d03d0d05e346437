/* The shared page on which measured processes tell the command of each program that they start without its modules. */
#ifndef STINT_OS_LOADER_STARTS_H
#define STINT_OS_LOADER_STARTS_H

#include <limits.h>
#include <stdint.h>

#define STARTS_VARIABLE "STINT_RUN_STARTS" /* TOKEN:PATH */

enum miss_cause {
    MISS_NONE,
    MISS_CLAIMED, /* its writer has yet to fill it in */
    MISS_STATIC,
    MISS_PRIVILEGED,
    MISS_FOREIGN,
    MISS_CLEARED,  /* its environment lacks stint's variables */
    MISS_REPLACED, /* its LD_PRELOAD lacks a module */
    MISS_OFF,
    MISS_CONFINED, /* it may not open a module or the arena */
    MISS_SHADOWED, /* another library has `first_symbol` before the modules */
    MISS_CAUSES
};

enum { MISS_LIMIT = 64 };

struct miss {
    uint32_t cause; /* written last */
    char program[124];
};

struct starts {
    uint64_t token;
    char modules[4 * PATH_MAX]; /* with a colon after each */
    char arena_variable[32];
    char first_symbol[32]; /* empty, or a function that one of the modules must be the first to define */
    struct miss misses[MISS_LIMIT];
};

#endif
