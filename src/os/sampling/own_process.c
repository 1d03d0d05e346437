#include "os/sampling/own_process.h"

#include "os/elf_notes.h"
#include "os/this_thread.h"

#include <pthread.h>
#include <stdlib.h>
#include <time.h>

extern void *__libc_stack_end; // NOLINT

/* Only the main thread may say that a signal came from kill. */
void own_signal_resend(const siginfo_t *signal) {
    if (signal->si_code == SI_TKILL)
        syscall(SYS_rt_tgsigqueueinfo, getpid(), this_thread_id(), signal->si_signo, signal);
    else if (syscall(SYS_rt_sigqueueinfo, getpid(), signal->si_signo, signal) != 0)
        kill(getpid(), signal->si_signo);
}

uint64_t own_time_ns(void) {
    struct timespec now = {0};
    syscall(SYS_clock_gettime, CLOCK_MONOTONIC, &now);
    return (uint64_t)now.tv_sec * 1000000000 + (uint64_t)now.tv_nsec;
}

/* glibc keeps a thread's record at the top of its stack, except for the first thread's. */
uintptr_t own_stack_top(void) {
    return this_thread_id() == getpid() ? (uintptr_t)__libc_stack_end : (uintptr_t)pthread_self();
}

/* The link is PROCESS/task/THREAD. */
pid_t own_thread_in_proc(void) {
    char link[48] = "";
    const char *slash = readlink("/proc/thread-self", link, sizeof link - 1) > 0 ? strrchr(link, '/') : NULL;
    return slash ? (pid_t)strtol(slash + 1, NULL, 10) : 0;
}

static void note_program(void *is_found, const char *file, uint32_t type, void *content) {
    (void)type, (void)content;
    *(bool *)is_found |= !*file;
}

bool own_program_is_go(void) {
    bool is_found = false;
    elf_notes_visit("Go", note_program, &is_found);
    return is_found;
}

bool own_option_confines(int option) {
    return option == PR_SET_NO_NEW_PRIVS || option == PR_SET_SECCOMP;
}
