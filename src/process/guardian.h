/* A copy of stint in a session of its own, which outlives a SIGKILL to stint's process group. */
#ifndef STINT_PROCESS_GUARDIAN_H
#define STINT_PROCESS_GUARDIAN_H

#include <stdbool.h>
#include <sys/types.h>

/* All zeros is none. */
struct guardian {
    pid_t pid;
    int lifeline;
};

/* Returns true only in the copy, once stint has died. The copy has one thread, and its standard streams lead nowhere.
 */
bool guardian_start(struct guardian *guardian);
void guardian_dismiss(struct guardian *guardian);

#endif
