#include "os/sampling/own_process.h"

#include "os/elf_notes.h"
#include "os/file_io.h"
#include "os/this_thread.h"

#include <errno.h>
#include <limits.h>
#include <linux/seccomp.h>
#include <pthread.h>
#include <stdlib.h>
#include <sys/auxv.h>
#include <time.h>

extern void *__libc_stack_end; // NOLINT

bool own_signal_take(int number, siginfo_t *signal) {
    uint64_t only = UINT64_C(1) << (number - 1);
    return syscall(SYS_rt_sigtimedwait, &only, signal, &(struct timespec){0}, sizeof only) == number;
}

/* Only the main thread may say that a signal came from kill. */
void own_signal_resend(const siginfo_t *signal) {
    if (signal->si_code == SI_TKILL)
        syscall(SYS_rt_tgsigqueueinfo, getpid(), this_thread_id(), signal->si_signo, signal);
    else if (syscall(SYS_rt_sigqueueinfo, getpid(), signal->si_signo, signal) != 0)
        kill(getpid(), signal->si_signo);
}

static uint64_t ask_time_ns(clockid_t clock) {
    struct timespec now = {0};
    syscall(SYS_clock_gettime, clock, &now);
    return (uint64_t)now.tv_sec * 1000000000 + (uint64_t)now.tv_nsec;
}

uint64_t own_time_ns(void) {
    return ask_time_ns(CLOCK_MONOTONIC);
}

static char program_path[PATH_MAX];

const char *own_module_name(const char *loaders_name) {
    return !*loaders_name ? program_path : strcmp(loaders_name, "linux-vdso.so.1") == 0 ? "[vdso]" : loaders_name;
}

/* If the loader was run as a command, the link leads to that. */
void own_module_names_prepare(void) {
    if (!getauxval(AT_BASE) || readlink("/proc/self/exe", program_path, sizeof program_path - 1) < 0)
        strncpy(program_path, program_invocation_name, sizeof program_path - 1);
}

uint64_t own_process_cpu_ns(void) {
    return ask_time_ns(CLOCK_PROCESS_CPUTIME_ID);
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
    *(bool *)is_found |= file && !*file;
}

bool own_program_is_go(void) {
    bool is_found = false;
    elf_notes_visit("Go", note_program, &is_found);
    return is_found;
}

/* -1 if there is none. `key` begins with a newline. */
static int read_status(const char *key) {
    char text[4096];
    const char *line = file_read_start("/proc/thread-self/status", text, sizeof text) ? strstr(text, key) : NULL;
    return line ? (int)strtol(line + strlen(key), NULL, 10) : -1;
}

bool own_process_is_traced(void) {
    return read_status("\nTracerPid:") > 0;
}

/* Valgrind preloads this into whatever it runs. */
bool own_process_is_under_valgrind(void) {
    const char *preloaded = getenv("LD_PRELOAD");
    return preloaded && strstr(preloaded, "/vgpreload_core-");
}

int own_filter_count(void) {
    return syscall(SYS_prctl, PR_GET_SECCOMP, 0L, 0L, 0L, 0L) <= 0 ? 0 : read_status("\nSeccomp_filters:");
}

enum confinement own_option_confinement(int option, int argument) {
    if (option == PR_SET_SECCOMP && argument == SECCOMP_MODE_STRICT)
        return CONFINEMENT_STRICT;
    return option == PR_SET_NO_NEW_PRIVS || option == PR_SET_SECCOMP ? CONFINEMENT_FILTER : CONFINEMENT_NONE;
}
