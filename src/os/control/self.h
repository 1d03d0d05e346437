/* What the calling process can ask or change about itself. */
#ifndef STINT_OS_CONTROL_SELF_H
#define STINT_OS_CONTROL_SELF_H

#include <stdbool.h>
#include <stdio.h>
#include <sys/types.h>

/* A path that executes the running program, even if its file has been replaced or removed. */
extern const char self_executable[];
/* A stream of the arguments that it was started with, each ending with a NUL. NULL and errno on failure. */
FILE *self_open_arguments(void);
/* Names a process that was started as self_executable after its first argument. top and perf would call it "exe". */
void self_restore_name(void);

/* False also if that cannot be found out. */
bool self_has_threads(void);

/* Makes the kernel send SIGKILL when the thread that started this process ends. */
void self_die_with_parent(void);
void self_disable_core_dump(void);

/* Closes the descriptors that an exec would close, except `kept` and the standard streams. */
void self_close_private_descriptors(int kept);

#endif
