/* Creates a child process. Only process.c uses this. */
#ifndef STINT_PROCESS_SPAWN_H
#define STINT_PROCESS_SPAWN_H

#include "process/process.h"

/* After a failure, a `process->pid` other than 0 still has to be waited for. */
int spawn(struct process *process, const struct process_spec *spec, struct error *error);

#endif
