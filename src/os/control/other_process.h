/* Facts about a process that need not be our child. Nothing here stops it or writes to it. */
#ifndef STINT_OS_CONTROL_OTHER_PROCESS_H
#define STINT_OS_CONTROL_OTHER_PROCESS_H

#include <stdbool.h>
#include <sys/types.h>

/* 0 if its real and effective user are ours, -EPERM if not, -ESRCH if it does not exist, or another negative errno. */
int other_process_check_user(pid_t pid);

/* The id under which /proc shows its files: its own, unless its main thread has ended. */
pid_t other_process_living_thread(pid_t pid);
/* Whether one with a higher id than ours runs with `setting`, a name and its value, in its environment. */
bool other_process_has_inherited(const char *setting);

/* Each gives a text to be freed, or NULL with errno, which is ENODATA if the process has no such text. */
char *other_process_program(pid_t pid);
/* As it was when the process started. `prefix` is the name and `=`. */
char *other_process_variable(pid_t pid, const char *prefix);

#endif
