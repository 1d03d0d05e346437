/* The calls that are going on now. A profile has only finished ones, so it would miss a program's longest zones. */
#ifndef STINT_RECORDING_OPEN_CALLS_H
#define STINT_RECORDING_OPEN_CALLS_H

#include "recording/recording.h"

struct open_call {
    const struct path *path;
    double ns, self_ns; /* so far */
    const struct zone *zone;
    uint64_t calls_before;
};

struct open_calls {
    ARRAY(struct open_call) calls;
    size_t processes, threads; /* those that still run */
};

/* Replaces `found`, with paths that belong to `names`. Returns 0 or -ENOMEM. */
int open_calls_find(struct open_calls *found, struct recording *recording, struct profile *names);
bool open_call_has_ended(const struct open_call *call);

#endif
