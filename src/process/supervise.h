/* Forwards signals to a program and its exit status to the caller, as if stint were not between them. */
#ifndef STINT_PROCESS_SUPERVISE_H
#define STINT_PROCESS_SUPERVISE_H

#include "process/process.h"

/* Call before the program starts. From now on signals do not end stint, which has the results still to save. */
void supervise_begin(void);

/* Passes signals on for at most `timeout_ns`, which may be infinite. True once the program has ended. */
bool supervise_wait(struct process *process, double timeout_ns, struct process_result *result);

/* The program's exit status. If a signal ended it, the same one ends stint, as a calling shell needs to see. */
int supervise_pass_on(const struct process_result *result);

#endif
