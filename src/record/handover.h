/* The library's side of arena/handover_format.h, for a `stint run` whose arena has another layout. */
#ifndef STINT_RECORD_HANDOVER_H
#define STINT_RECORD_HANDOVER_H

#include "base/text.h"

/* All zeros is none. */
struct handover {
    const char *path;
    uint64_t file; /* its identity: in a sweep, the same path leads to another file in each run */
    uint64_t id;   /* 0 until the command has been told of this process */
};

/* Neither of these two allocates. `path` must last. */
void handover_open(struct handover *handover, uint64_t token, const char *path);
/* Tells the command to expect this process's results, unless it has been told. */
void handover_start(struct handover *handover);
/* Gives it the saved profile, which may be empty. False if it did not get all. */
bool handover_end(const struct handover *handover, const struct text *profile);

#endif
