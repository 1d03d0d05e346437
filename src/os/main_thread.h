/* Which thread began the process. */
#ifndef STINT_OS_MAIN_THREAD_H
#define STINT_OS_MAIN_THREAD_H

#include <stdbool.h>
#include <sys/syscall.h>
#include <unistd.h>

static inline bool is_main_thread(void) {
    return syscall(SYS_gettid) == getpid();
}

#endif
