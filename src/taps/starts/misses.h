/*
 * Telling the command of programs that will run without the taps. That is judged from the file and the environment,
 * and not from the program's silence, which cannot tell it from one that was killed at once or is still loading.
 */
#ifndef STINT_TAPS_STARTS_MISSES_H
#define STINT_TAPS_STARTS_MISSES_H

#include "os/loader/starts.h"

/* These keep errno, and neither allocate nor lock, since a child of vfork calls them. */

/* `name` is looked for in PATH by the second. Each gives the new report, or NULL if none is needed. */
struct miss *misses_check_file(const char *path, char *const *environment);
struct miss *misses_check_name(const char *name, char *const *environment);
/* For a line that the shell is about to get. */
void misses_check_line(const char *line);
/* For a start that failed. Accepts NULL. */
void misses_withdraw(struct miss *miss);

#endif
