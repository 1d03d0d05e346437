/* What the kernel calls the threads of this process. */
#ifndef STINT_OS_THIS_THREAD_H
#define STINT_OS_THIS_THREAD_H

#include "os/file_io.h"

#include <sched.h>
#include <stdio.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

/* No thread has an id as high as the limit. A name has room for the newline that /proc adds. */
enum { THREAD_ID_LIMIT = 1 << 22, THREAD_NAME_SIZE = 17 };

/* That of the main thread is the process's. */
static inline pid_t this_thread_id(void) {
    return (pid_t)syscall(SYS_gettid);
}

/* Most of /proc/self goes when the main thread ends. It still comes first, because qemu-user emulates only that. */
#define SELF_FILE(name) (access("/proc/self/exe", F_OK) == 0 ? "/proc/self/" name : "/proc/thread-self/" name)

/* What pthread_setname_np gave, or else what the thread inherited. False if it is gone. */
static inline bool thread_read_name(pid_t id, char name[THREAD_NAME_SIZE]) {
    if (id == this_thread_id())
        return prctl(PR_GET_NAME, name) == 0;
    char path[48];
    snprintf(path, sizeof path, "/proc/self/task/%d/comm", id);
    if (!file_read_start(path, name, THREAD_NAME_SIZE))
        return false;
    name[strlen(name) - 1] = '\0';
    return true;
}

static inline void thread_yield(void) {
    sched_yield();
}

#endif
