/* Facts about a process that need not be our child. Nothing here stops it or writes to it. */
#ifndef STINT_OS_CONTROL_OTHER_PROCESS_H
#define STINT_OS_CONTROL_OTHER_PROCESS_H

#include <sys/types.h>

/* 0 if its real and effective user are ours, -EPERM if not, -ESRCH if it does not exist, or another negative errno. */
int other_process_check_user(pid_t pid);

/* Each gives a text to be freed, or NULL with errno, which is ENODATA if the process has no such text. */
char *other_process_program(pid_t pid);
/* As it was when the process started. `prefix` is the name and `=`. */
char *other_process_variable(pid_t pid, const char *prefix);

#endif
