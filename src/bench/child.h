/* Starts the running program again, as a worker. */
#ifndef STINT_BENCH_CHILD_H
#define STINT_BENCH_CHILD_H

#include "base/text.h"

#include <sys/types.h>

struct bench_child {
    pid_t pid; /* 0 if there is none */
    int channel;
};

/* With `quiet_zones`, it prints no table of the zones that it may have, unless the user has said where that goes. */
int bench_child_start(struct bench_child *child, bool quiet_zones, struct error *error);

/* Disconnects and waits. True if it exited with 0; else `how` gets "exited with status 3" or "was killed by signal…".
 */
bool bench_child_finish(struct bench_child *child, struct text *how);

#endif
