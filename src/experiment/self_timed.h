/* Recognises a benchmark program by its output. It chooses how long it runs, so its run time means nothing. */
#ifndef STINT_EXPERIMENT_SELF_TIMED_H
#define STINT_EXPERIMENT_SELF_TIMED_H

#include <stdbool.h>
#include <stdio.h>

struct self_timed {
    bool echo;          /* passes the output on to stint's own */
    const char *advice; /* NULL unless one was seen: how to compare its timings instead */
};

/* A stream for a command's output, which keeps none of it. `watch` is complete after fclose. NULL without memory. */
FILE *self_timed_open(struct self_timed *watch);

#endif
