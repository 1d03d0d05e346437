/* Finding another process's arena, through /proc. Nothing here stops that process or writes to it. */
#ifndef STINT_TOP_ATTACH_H
#define STINT_TOP_ATTACH_H

#include "snapshot/snapshot.h"

#include <sys/types.h>

struct target {
    struct arena arena;                   /* read-only */
    const struct process_record *process; /* NULL for all that record into it */
    pid_t pid;
    char program[256];
};

/* Refuses another user's process, also for root. */
int target_attach(struct target *target, pid_t pid, struct error *error);
void target_close(struct target *target);

/* Adds a run to `profile`, and its zones: all so far, or with a history those since its previous use. */
int target_snapshot(struct target *target, struct snapshot_history *history, struct profile *profile,
                    struct error *error);

#endif
