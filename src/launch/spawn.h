/* The making of a child process, for process.c. */
#ifndef STINT_LAUNCH_SPAWN_H
#define STINT_LAUNCH_SPAWN_H

#include "launch/process.h"

/* After a failure, a `process->pid` other than 0 still has to be waited for. */
int spawn(struct process *process, const struct process_spec *spec, struct error *error);

#endif
